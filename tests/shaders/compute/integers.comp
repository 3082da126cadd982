#version 460
#extension GL_GOOGLE_include_directive : require
#include "probe.glsl"

void main() {
    uint a = words().x, b = words().y, shift = words().z & 31, divisor = max(b >> shift, 1);
    int s = int(a), t = int(b), offset = int(words().z & 15), count = int(words().w % 17);
    put(a + b); put(a - b); put(a * b); put(-s); put(a / divisor); put(a % divisor); put(a / 7); put(s / 7);
    put((s >> 1) / (t | 1)); put((s >> 1) % (t | 1));
    put(a & b); put(a | b); put(a ^ b); put(~a); put(a << shift); put(a >> shift); put(s >> shift);
    put(a < b); put(a >= b); put(s < t); put(s >= t); put(a == b); put((a > b) != (s > t));
    put(min(a, b)); put(max(a, b)); put(min(s, t)); put(max(s, t)); put(clamp(s, -9, 1000)); put(clamp(a, 9u, 1000u));
    put(abs(s)); put(sign(s)); put(bitCount(a)); put(bitfieldReverse(a)); put(findLSB(a)); put(findMSB(a));
    put(findMSB(s));
    put(bitfieldExtract(a, offset, count)); put(bitfieldExtract(s, offset, count));
    put(bitfieldInsert(a, b, offset, count));
    uint high, low;
    put(uaddCarry(a, b, high)); put(high);
    put(usubBorrow(a, b, high)); put(high);
    umulExtended(a, b, high, low); put(uvec2(low, high));
    int signed_high, signed_low;
    imulExtended(s, t, signed_high, signed_low); put(signed_low); put(signed_high);
    put(float(a)); put(float(s));
}
