#version 460
layout(location = 0) in vec4 color;
layout(location = 0) out vec4 result;

void main() {
    float product = gl_FragCoord.x * gl_FragCoord.y;
    result = vec4(dFdxFine(product) / 128.0, dFdyFine(product) / 128.0, fwidth(color.r) * 8.0,
                  0.5 + (dFdxCoarse(color.g) - dFdyCoarse(color.g)) * 8.0);
}
