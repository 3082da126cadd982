#version 460
#extension GL_GOOGLE_include_directive : require
#include "harness.glsl"

layout(set = 3, binding = 7) uniform Mapped { uint first, second; };

void main() { put(second); }
