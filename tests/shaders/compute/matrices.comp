#version 460
#extension GL_GOOGLE_include_directive : require
#include "probe.glsl"

void put(mat4 m) { for (int i = 0; i < 4; i++) put(m[i]); }
void put(mat3 m) { for (int i = 0; i < 3; i++) put(m[i]); }

void main() {
    vec4 v = floats();
    // The heavy diagonal keeps the inverses well conditioned.
    mat4 m = mat4(v, v.wxyz * 0.5, v.yxwz, -v.zwxy) + mat4(16);
    put(m * v); put(v * m); put(m * transpose(m)); put(inverse(m)); put(determinant(m));
    mat3 n = mat3(m);
    put(inverse(n)); put(determinant(n)); put(n * 2.0 - outerProduct(v.xyz, v.yzw));
    put(inverse(mat2(m)) * v.xy); put(determinant(mat2(m)));
    put(mat2x3(m) * v.xy); put(m[words().x & 3][words().y & 3]);
}
