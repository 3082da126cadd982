#version 460
layout(binding = 0, input_attachment_index = 0) uniform subpassInput previous;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = 1.0 - subpassLoad(previous);
}
