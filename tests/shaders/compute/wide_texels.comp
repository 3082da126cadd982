#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_image_int64 : require

layout(binding = 0) writeonly buffer Results { u64vec4 results[]; };
layout(binding = 1, r64ui) readonly uniform u64image2D present;
layout(binding = 2, r64ui) readonly uniform u64image2D absent;

void main() {
    results[0] = imageLoad(present, ivec2(0));
    results[1] = imageLoad(present, ivec2(1));
    results[2] = imageLoad(absent, ivec2(0));
}
