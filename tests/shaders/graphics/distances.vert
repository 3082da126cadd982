#version 460
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 varying_color;
out float gl_ClipDistance[2];
out float gl_CullDistance[1];

void main() {
    gl_Position = position;
    varying_color = color;
    gl_ClipDistance[0] = color.r - 0.4;
    gl_ClipDistance[1] = 0.7 - color.g;
    gl_CullDistance[0] = color.b - 0.7;
}
