#version 460
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Totals {
    uint64_t wide_sum;
    uint sum, largest, all_bits, any_bits, parity;
    int smallest;
    uint next, winners, flag, swapped, swapped_sum, bins[8];
};
layout(binding = 2) buffer Tickets { uint tickets[]; };
shared uint local_bins[8];

void main() {
    uint value = inputs[gl_GlobalInvocationID.x], i = gl_LocalInvocationIndex;
    atomicAdd(wide_sum, uint64_t(value));
    atomicAdd(sum, value);
    atomicMax(largest, value);
    atomicAnd(all_bits, value | 0xf0f0u);
    atomicOr(any_bits, value & 0xf0f0u);
    atomicXor(parity, value);
    atomicMin(smallest, int(value));
    if ((value & 1) != 0) tickets[atomicAdd(next, 1)] = value;
    if (atomicCompSwap(flag, 0, 5) == 0) atomicAdd(winners, 1);
    atomicAdd(swapped_sum, atomicExchange(swapped, 3));
    if (i < 8) local_bins[i] = 0;
    barrier();
    atomicAdd(local_bins[value & 7], 1);
    barrier();
    if (i < 8) atomicAdd(bins[i], local_bins[i]);
}
