#version 460
layout(location = 0) flat in vec4 color;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(color.rg, bitCount(gl_SampleMaskIn[0]) / 4.0, (int(gl_FragCoord.y) & 8) != 0);
    gl_SampleMask[0] = int(gl_FragCoord.x) / 8;
}
