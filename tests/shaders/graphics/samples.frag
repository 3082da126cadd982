#version 460
layout(location = 0) sample in vec4 color;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(gl_SamplePosition, gl_SampleID / 8.0, color.r);
}
