// flags: -fvk-b-shift 0 all -fvk-t-shift 0 all -fvk-u-shift 0 all -fvk-s-shift 0 all -warnings-disable 39001
// Registers alone. With no shift, b0, t0, u0 and s0 all become binding 0, and only their types tell them apart.
cbuffer RootConstants : register(b0) { uint factor, addend; };
cbuffer RootBuffer : register(b1) { uint from_address; };
cbuffer TableBuffer : register(b2) { uint from_table; };
Texture2D<float4> pictures[2] : register(t0);
StructuredBuffer<uint> numbers : register(t0, space1);
RWStructuredBuffer<uint> outputs : register(u0);
SamplerState repeating : register(s0);
SamplerState from_heap : register(s1);

[numthreads(32, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    outputs[id * 4] = numbers[id] * factor + addend;
    outputs[id * 4 + 1] = from_address * 1000 + from_table;
    outputs[id * 4 + 2] = uint(pictures[0].SampleLevel(repeating, float2(1.25, 0.5), 0).x);
    outputs[id * 4 + 3] = uint(pictures[1].SampleLevel(from_heap, float2(1.25, 0.5), 0).x);
}
