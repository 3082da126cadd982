#version 460
#extension GL_GOOGLE_include_directive : require
#include "texture.glsl"
layout(binding = 0) uniform sampler2DShadow source;

void main() {
    result = vec4(texture(source, coordinates().xyz));
}
