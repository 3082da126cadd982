#version 460
#extension GL_GOOGLE_include_directive : require
// target-env: vulkan1.0
// flags: -gV
#include "flow.glsl"
