#version 460
#extension GL_GOOGLE_include_directive : require
// target-env: vulkan1.0
#include "flow.glsl"
