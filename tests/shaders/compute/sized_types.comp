#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "probe.glsl"

void put64(uint64_t value) { put(unpack32(value)); }

void main() {
    uint64_t a = pack64(words().xy), b = pack64(words().zw);
    uint shift = words().z & 63;
    put64(a + b); put64(a - b); put64(a * b); put64(a / max(b >> shift, 1)); put64(a << shift);
    put64(uint64_t(int64_t(a) >> shift)); put(a < b); put(int64_t(a) < int64_t(b));
    uint16_t c = uint16_t(a), d = uint16_t(b);
    put(uint(c * d)); put(int(int16_t(c) >> 3)); put(uint(max(c, d))); put(int16_t(c) < int16_t(d));
    uint8_t e = uint8_t(a), f = uint8_t(b);
    put(uint(e + f)); put(int(int8_t(e) * int8_t(f))); put(uint(e / (f | uint8_t(1))));
    double x = double(int(a)), y = double(words().z);
    put64(doubleBitsToUint64(x * y)); put64(doubleBitsToUint64(floor(x * 0.125lf))); put(float(x + y));
    put(float(float16_t(e) * float16_t(f)));
}
