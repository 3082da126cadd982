#version 460
layout(local_size_x = 2) in;
layout(constant_id = 7) const int OFFSET = 0;
layout(binding = 0) buffer Values { float values[]; };
layout(set = 1, binding = 2) uniform Weights { uint count; vec3 weights; };
layout(binding = 5) uniform sampler2D unused;
layout(push_constant) uniform Push { float factor; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) values[i] = values[i] * factor * weights[i % 3] + OFFSET;
}
