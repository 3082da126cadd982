#version 460
layout(location = 0) flat in vec4 color;
layout(location = 0) out vec4 result;
layout(binding = 0, input_attachment_index = 0) uniform subpassInput before;

void main() {
    result = vec4(subpassLoad(before).gba, color.r);
}
