#version 460
layout(location = 0) out vec3 color;

void main() {
    const vec2 corners[] = {{0.0, -0.75}, {0.75, 0.75}, {-0.75, 0.75}};
    gl_Position = vec4(corners[gl_VertexIndex], 0.0, 1.0);
    color = mat3(1.0)[gl_VertexIndex];
}
