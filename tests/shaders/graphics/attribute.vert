#version 460
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 varying_color;

void main() {
    gl_Position = vec4(vec2(gl_VertexIndex & 2, (gl_VertexIndex << 1) & 2) * 2.0 - 1.0, 0.0, 1.0);
    varying_color = value;
}
