#version 460
#extension GL_GOOGLE_include_directive : require
#include "probe.glsl"

void main() {
    float a = floats().x, b = floats().y, unit = a * 0.25, positive = abs(a) + 0.125;
    put(sin(a)); put(cos(a)); put(tan(unit)); put(asin(unit)); put(acos(unit)); put(atan(a)); put(atan(a, b));
    put(sinh(a)); put(cosh(a)); put(tanh(a)); put(asinh(a)); put(acosh(positive + 1.0)); put(atanh(unit * 0.5));
    put(exp(a)); put(exp2(a)); put(log(positive)); put(log2(positive)); put(pow(positive, b));
    put(sqrt(positive)); put(inversesqrt(positive));
}
