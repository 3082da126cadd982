#version 460
#extension GL_GOOGLE_include_directive : require
#include "mesh_fragment.glsl"

void main() {
    color = shade(vec3(1.0));
}
