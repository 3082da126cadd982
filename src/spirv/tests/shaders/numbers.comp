#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "harness.glsl"

void main() {
    uint x = given(), high, low;
    int s = int(x);
    put(s % 7);
    put(s % -7);
    put(s % 8);
    put(int(int8_t(s) / int8_t(3)));
    put(uint(uint16_t(x) * uint16_t(x)));
    put(int(int16_t(s) >> 3));
    put(bitfieldReverse(x));
    put(bitfieldExtract(s, 3, 5));
    put(bitfieldInsert(x, 5u, 30, 2));
    put(findMSB(s));
    put(findLSB(x));
    umulExtended(x, x, high, low);
    put(high);
    put(unpack32(uint64_t(x) * 0x123456789ul).y);
    put(pack32(unpack8(x).wzyx));

    float f = float(s % 4096) / 16.0 - 100.0;
    put(float(float16_t(f) * float16_t(f)));
    put(float(x & 255) * 255.0 / 255.0);
    put(float(x & 255) * 7.0 / 7.0);
    put(packUnorm4x8(unpackUnorm4x8(x)));
    put(pow(float(x & 7), 5.0));
    int exponent;
    put(frexp(f, exponent));
    put(ldexp(1.0, exponent));
    put(mod(f, 3.0));

    float third = float(x) / 4096.0, square = third * third;
    precise float separate = third * third - square;
    put(separate);
    put(f * 1.1 - f);
    mat3 m = mat3(2, 0, 0, f, 4, 0, 0, 0, 1);
    put(determinant(m));
    put((inverse(m) * vec3(1, 8, 0)).x);
    put((vec3(1, 2, 3) * m).y);
}
