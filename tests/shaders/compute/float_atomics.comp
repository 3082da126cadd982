#version 460
#extension GL_EXT_shader_atomic_float2 : require

layout(local_size_x = 4) in;
struct Item { float operand, least, greatest, old; };
layout(binding = 0) buffer Items { Item items[]; };

void main() {
    uint i = gl_LocalInvocationIndex;
    items[i].old = atomicMin(items[i].least, items[i].operand);
    atomicMax(items[i].greatest, items[i].operand);
}
