#version 460
#extension GL_GOOGLE_include_directive : require
#include "probe.glsl"

uint collatz_steps(uint n) {
    for (uint steps = 0;; steps++) {
        if (n <= 1) return steps;
        n = (n & 1) == 0 ? n / 2 : 3 * n + 1;
    }
}

uint first_pair(uint product) {
    for (uint i = 2; i < 12; i++) {
        if (i == 5) continue;
        for (uint j = 2; j < 12; j++) {
            if (j > i) break;
            if (i * j == product) return i * 100 + j;
        }
    }
    return 0;
}

uint machine(uint program) {
    uint value = 1;
    do {
        switch (program & 7) {
        case 0: value += 3; // Falls through.
        case 1: value *= 5; break;
        case 2:
        case 3: continue;
        case 4: if ((value & 1) == 0) break; // Falls through.
        default: value ^= 0x55; break;
        case 7: return value;
        }
        value++;
    } while ((program >>= 3) != 0);
    return ~value;
}

bool counted(inout uint calls, bool result) {
    calls++;
    return result;
}

void main() {
    uvec4 w = words();
    put(collatz_steps(w.x & 255)); put(first_pair(w.y & 63)); put(machine(w.z));
    uint calls = 0;
    put(counted(calls, (w.w & 1) != 0) && counted(calls, (w.w & 2) != 0) || counted(calls, (w.w & 4) != 0));
    put(calls);
    // The counter is the same in all running lanes, but not once they have left.
    uint i = 0;
    while (i < 20 && (w.x >> i & 3) != 3) i++;
    put(i);
    if ((w.y & 1) == 0) return;
    put(1);
}
