#version 460
// Appends a decimal digit to every value, so the values tell the order of the dispatches.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { uint values[]; };
layout(push_constant) uniform Push { uint digit; };

void main() {
    values[gl_GlobalInvocationID.x] = values[gl_GlobalInvocationID.x] * 10 + digit;
}
