#version 460
layout(location = 0) out vec4 result;

void main() {
    result = vec4((gl_FragCoord.x + gl_FragCoord.y) / 255.0, gl_FragCoord.zw, gl_FrontFacing);
}
