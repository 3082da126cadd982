#version 460
// Triangle n covers the centre of pixel n alone, in rows that wrap around, and its colour is n.
layout(push_constant) uniform Push { uvec2 size; float viewport; };
layout(location = 0) out vec4 varying_color;

void main() {
    uint n = gl_VertexIndex / 3, corner = gl_VertexIndex % 3;
    vec2 pixel = vec2(n % size.x, n / size.x % size.y) + 0.25 + vec2(corner & 1, corner >> 1);
    gl_Position = vec4(pixel * 2.0 / viewport - 1.0, 0, 1);
    varying_color = unpackUnorm4x8(n * 0x9e3779b1u);
}
