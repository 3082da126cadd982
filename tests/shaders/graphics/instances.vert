#version 460
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 2) in vec2 offset;
layout(location = 0) out vec4 varying_color;

void main() {
    gl_Position = position + vec4(offset, 0, 0);
    varying_color = vec4(color.r, vec3(gl_InstanceIndex, gl_VertexIndex, gl_BaseInstance + gl_DrawID) / 15.0);
}
