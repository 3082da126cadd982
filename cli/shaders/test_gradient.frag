#version 460
layout(location = 0) in vec2 uv;
layout(location = 0) out vec3 color;

void main() {
    color = vec3(uv, float(int(gl_FragCoord.y) % 256) / 255.0);
}
