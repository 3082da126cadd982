#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(descriptor_heap) uniform texture2D textures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap) buffer Results { float values[]; } buffers[];
layout(push_constant) uniform Push { uint results; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    buffers[results].values[i] = textureLod(sampler2D(textures[1], samplers[i]), vec2(0.625, 0.5), 0).r;
}
