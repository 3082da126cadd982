#version 450
// Copies one word from each kind of binding.
layout(set = 0, binding = 0) uniform Inline { uvec4 first; uint fifth; } block;
layout(set = 0, binding = 2) readonly buffer Moving { uint word; } moving;
layout(set = 0, binding = 3) readonly buffer Mutable { uint word; } mutables[2];
layout(set = 1, binding = 0) writeonly buffer Results { uint words[]; } results;
layout(set = 1, binding = 1) uniform Pushed { uint word; } pushed;

void main() {
    results.words[0] = block.first.y;
    results.words[1] = block.fifth;
    results.words[2] = moving.word;
    results.words[3] = mutables[0].word;
    results.words[4] = mutables[1].word;
    results.words[5] = pushed.word;
}
