#version 460
#extension GL_ARB_shader_stencil_export : require
layout(location = 0) flat in vec4 color;
layout(location = 0) out vec4 result;

void main() {
    result = color;
    gl_FragStencilRefARB = int(gl_FragCoord.x) + 200;
}
