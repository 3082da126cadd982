#version 460
layout(early_fragment_tests) in;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(bitCount(gl_SampleMaskIn[0]) / 4.0);
}
