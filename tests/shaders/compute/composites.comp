#version 460
#extension GL_GOOGLE_include_directive : require
#include "probe.glsl"

struct Inner { uvec3 vector; uint list[3]; };
struct Outer { uint first; Inner inner[2]; };

const uint PRIMES[8] = uint[](2, 3, 5, 7, 11, 13, 17, 19);

Inner rotated(Inner inner) {
    return Inner(inner.vector.yzx, uint[](inner.list[1], inner.list[2], inner.list[0]));
}

void swap(inout uint a, inout uint b) {
    uint old = a;
    a = b;
    b = old;
}

void main() {
    uvec4 w = words();
    Inner inner = Inner(w.xyz, uint[](w.w, 1, 2));
    Outer outer = Outer(9, Inner[](inner, rotated(inner)));
    Outer copy = outer;
    outer.inner[w.x & 1].vector[w.y % 3] = 77;
    for (int i = 0; i < 2; i++) for (int j = 0; j < 3; j++) put(outer.inner[i].vector[j]);
    put(copy.inner[w.y & 1].list[w.z % 3]); put(copy == outer); put(w[w.w & 3]); put(PRIMES[w.z & 7]);

    uint sorted[8];
    for (int i = 0; i < 8; i++) {
        sorted[i] = w[i & 3] * PRIMES[i];
        for (int j = i; j > 0 && sorted[j - 1] > sorted[j]; j--) swap(sorted[j - 1], sorted[j]);
    }
    for (int i = 0; i < 8; i++) put(sorted[i]);
}
