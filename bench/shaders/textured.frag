#version 460
#extension GL_GOOGLE_include_directive : require
#include "mesh_fragment.glsl"
layout(binding = 0) uniform sampler2D albedo;

void main() {
    color = shade(texture(albedo, uv).rgb);
}
