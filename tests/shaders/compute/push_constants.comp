#version 460
layout(local_size_x = 4) in;
layout(binding = 0) writeonly buffer Outputs { uint outputs[]; };
layout(push_constant) uniform Push { uint first, list[4]; layout(offset = 124) uint last; };

void main() {
    outputs[first + gl_LocalInvocationIndex] = list[gl_LocalInvocationIndex] + last;
}
