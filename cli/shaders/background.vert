#version 460
// One triangle that covers the picture, behind everything.
layout(location = 0) out vec2 clip;

void main() {
    clip = vec2(gl_VertexIndex & 2, (gl_VertexIndex << 1) & 2) * 2.0 - 1.0;
    gl_Position = vec4(clip, 1.0, 1.0);
}
