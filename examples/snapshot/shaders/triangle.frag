#version 460
layout(push_constant) uniform Push { float brightness; };
layout(location = 0) in vec3 color;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(color * brightness, 1.0);
}
