// flags: -fspv-extension=SPV_EXT_descriptor_indexing
// Buffers as Clang lowers them, through LLVM's spirv.VulkanBuffer. The counter takes the first free binding.
typedef unsigned int uint;
typedef vector<float, 3> float3;
struct Item { float3 position; uint weight; };
[[vk::binding(0, 0)]] hlsl::StructuredBuffer<Item> items;
[[vk::binding(1, 0)]] hlsl::StructuredBuffer<float3> offsets;
[[vk::binding(2, 0)]] hlsl::RWStructuredBuffer<float> sums;
[[vk::binding(3, 0)]] cbuffer Constants { uint threshold; float3 axis; float scales[2]; };
[[vk::binding(4, 0)]] hlsl::RWStructuredBuffer<uint> heavy;

[numthreads(32, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    float3 p = (items[id].position + offsets[id]) * axis;
    sums[id] = (p.x + p.y + p.z) * scales[id & 1];
    if (items[id].weight > threshold) heavy[heavy.IncrementCounter()] = id;
}
