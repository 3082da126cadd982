#version 460
#extension GL_GOOGLE_include_directive : require
// With phis in place of variables.
// flags: -Os
#include "flow.glsl"
