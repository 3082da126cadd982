#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(descriptor_heap) uniform texture2D textures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(location = 0) out vec4 result;

// The pixels of a quad use different textures, and still share their derivatives.
void main() {
    uint index = (uint(gl_FragCoord.x) + 2 * uint(gl_FragCoord.y)) % 3;
    result = texture(sampler2D(textures[nonuniformEXT(index)], samplers[0]), gl_FragCoord.xy / 4.0);
}
