#version 460
#extension GL_GOOGLE_include_directive : require
#include "texture.glsl"
layout(binding = 0) uniform samplerCube source;

void main() {
    result = texture(source, vec3(cos(coordinates().x), sin(coordinates().x), tan(coordinates().y)));
}
