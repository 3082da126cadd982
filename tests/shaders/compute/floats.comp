#version 460
#extension GL_GOOGLE_include_directive : require
#include "probe.glsl"

void main() {
    float a = floats().x, b = floats().y, c = floats().z, halves = trunc(a * 2.0) * 0.5;
    put(a + b); put(a - b); put(a * b); put(-a); put(a / b); put(a * b + c); put(fma(a, b, c)); put(mod(a, 0.5));
    precise float unfused = a * b + c;
    put(unfused);
    put(abs(a)); put(sign(a)); put(floor(a)); put(ceil(a)); put(trunc(a)); put(roundEven(halves)); put(round(a));
    put(fract(a)); put(min(a, b)); put(max(a, b)); put(clamp(a, -1.0, 2.0)); put(mix(a, b, 0.25)); put(step(a, b));
    put(smoothstep(-2.0, 3.0, a)); put(radians(a)); put(degrees(a));
    put(a < b); put(a >= b); put(halves == 1.0); put(int(a * 1000.0)); put(uint(abs(a) * 1e9));
    float whole;
    put(modf(a, whole)); put(whole);
    int exponent;
    put(frexp(a, exponent)); put(exponent); put(ldexp(a, 5));
    float odd = uintBitsToFloat(floatBitsToUint(c) & 0x80000001u | 0x7f800000u);
    put(isnan(odd)); put(isinf(odd)); put(isnan(a) || isinf(a));
}
