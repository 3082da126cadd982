#version 460
layout(location = 0) flat in vec4 color;
layout(location = 0) out vec4 plain;
layout(location = 1) out vec4 added;
layout(location = 2) out uint number;
layout(location = 3) out vec4 masked;

void main() {
    plain = color;
    added = color * 100.0;
    number = floatBitsToUint(color.r);
    masked = color;
}
