#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 4) in;

// Three views of the two heaps. No set, no binding.
layout(descriptor_heap) uniform texture2D textures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap) buffer Results { float values[]; } buffers[];
layout(push_constant) uniform Push { uint results; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    vec2 uv = vec2(i < 2 ? 0.25 : 0.5, 0.5);
    buffers[results].values[i] = textureLod(sampler2D(textures[nonuniformEXT(i % 2)], samplers[0]), uv, 0).r;
}
