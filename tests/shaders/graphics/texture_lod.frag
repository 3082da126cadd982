#version 460
#extension GL_GOOGLE_include_directive : require
#include "texture.glsl"
layout(binding = 0) uniform sampler2D source;

void main() {
    result = textureLodOffset(source, coordinates().xy, coordinates().w, ivec2(-3, 2));
}
