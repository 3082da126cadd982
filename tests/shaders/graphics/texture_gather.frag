#version 460
#extension GL_GOOGLE_include_directive : require
#include "texture.glsl"
layout(binding = 0) uniform sampler2D source;

void main() {
    result = textureGather(source, coordinates().xy, 1);
}
