#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
#include "probe.glsl"

// SignedZeroInfNanPreserve, for 32 bits.
spirv_execution_mode(capabilities = [4466], 4461, 32);

void main() {
    f16vec2 halves = unpackFloat2x16(words().x);
    put(packFloat2x16((words().y & 1) == 0 ? halves : halves.yx));
    vec2 zeros = uintBitsToFloat(words().zw << 31);
    put(min(zeros.x, zeros.y)); put(max(zeros.x, zeros.y)); put(clamp(zeros.x, zeros.y, 1.0));
    put(sign(uintBitsToFloat(words().y | 0x7fc00000))); put(float(degrees(float16_t(words().x & 255))));
    put(ldexp(uintBitsToFloat(0x7e800000 | words().x & 0x7fffff), -240 - int(words().y & 63)));
}
