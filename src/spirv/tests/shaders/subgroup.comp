#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_rotate : require
#include "harness.glsl"

void main() {
    uint x = given();
    put(subgroupRotate(x, 3));
    if (x % 3 == 0) return;
    put(subgroupAdd(x));
    put(subgroupExclusiveMin(int(x)));
    put(subgroupClusteredXor(x, 4));
    put(subgroupBallotExclusiveBitCount(subgroupBallot(true)));
    put(subgroupBroadcastFirst(x));
    put(float(subgroupInclusiveAdd(double(x & 255))));
}
