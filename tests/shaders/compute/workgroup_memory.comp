#version 460
#extension GL_GOOGLE_include_directive : require
#include "probe.glsl"

shared uint sums[64];
shared uvec2 grid[8][8];
shared uint rounds;

void main() {
    uint i = gl_LocalInvocationIndex, kept = words().y * 3;
    sums[i] = words().x;
    grid[i / 8][i % 8] = words().zw;
    if (i == 63) rounds = words().w % 5;
    barrier();
    put(grid[i % 8][i / 8]);
    for (uint step = 1; step < 64; step *= 2) {
        uint before = i >= step ? sums[i - step] : 0;
        barrier();
        sums[i] += before;
        barrier();
    }
    put(sums[i]);
    // Barriers under a condition that only memory shows to be uniform.
    for (uint n = 0; n < rounds; n++) {
        uint next = sums[(i + 17) % 64];
        barrier();
        sums[i] = next;
        barrier();
    }
    put(sums[i]); put(kept);
}
