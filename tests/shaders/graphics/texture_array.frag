#version 460
#extension GL_GOOGLE_include_directive : require
#include "texture.glsl"
layout(binding = 0) uniform sampler2DArray source;

void main() {
    result = texture(source, coordinates().xyz);
}
