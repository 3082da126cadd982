#version 460
// As from HLSL: b0, t0 and u0 share a binding.
layout(binding = 0) uniform B0 { uint factor; };
layout(binding = 0) readonly buffer T0 { uint inputs[]; };
layout(binding = 0) buffer U0 { uint outputs[]; };
layout(set = 1, binding = 3) uniform texture2D t3;
layout(binding = 0) uniform sampler s0;

void main() {
    uint i = gl_GlobalInvocationID.x;
    outputs[i] = inputs[i] * factor + uint(textureLod(sampler2D(t3, s0), vec2(1.25, 0.5), 0).r);
}
