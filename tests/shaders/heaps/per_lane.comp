#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 64) in;
layout(descriptor_heap) uniform texture2D textures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap, r32ui) uniform uimage2D counters[];
layout(descriptor_heap) buffer Words { uint words[]; } buffers[];
layout(descriptor_heap) uniform Constants { uint value; } constants[];
layout(push_constant) uniform Push { uint first_texture, first_counter, first_buffer, first_constants, results; };

void main() {
    uint id = gl_GlobalInvocationID.x, at = id * 6;
    uint picture = first_texture + id % 5, source = first_buffer + id % 3;
    vec4 color = textureLod(sampler2D(textures[nonuniformEXT(picture)], samplers[nonuniformEXT(id / 2 % 2)]), vec2(1.01), 0);
    buffers[results].words[at] = uint(color.r);
    buffers[results].words[at + 1] = textureSize(textures[nonuniformEXT(picture)], 0).x;
    buffers[results].words[at + 2] = buffers[nonuniformEXT(source)].words[id % 2];
    buffers[results].words[at + 3] = buffers[nonuniformEXT(source)].words.length();
    buffers[results].words[at + 4] = constants[nonuniformEXT(first_constants + id % 2)].value;
    // The lanes that skip this would index far outside the heap.
    uint guarded = id % 4 == 1 ? picture : 0x3ffffff;
    if (guarded < 1000) buffers[results].words[at + 5] = uint(texelFetch(textures[nonuniformEXT(guarded)], ivec2(1, 0), 0).r);
    imageAtomicAdd(counters[nonuniformEXT(first_counter + id % 2)], ivec2(0), id);
}
