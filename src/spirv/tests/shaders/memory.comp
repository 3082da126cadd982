#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#include "harness.glsl"

layout(buffer_reference, scalar) buffer Triples { uvec3 triples[]; };
layout(push_constant) uniform Push { Triples pointer; };
layout(binding = 0, std430) readonly buffer Matrices { layout(row_major) mat2x3 rows; uint rest[]; };

void main() {
    uint lane = gl_LocalInvocationIndex;
    mat2x3 whole = rows;
    put(whole[1][2]);
    put(rows[lane % 2].y);
    put(rest.length());
    put(rest[lane]);
    put(pointer.triples[lane % 5].z);
}
