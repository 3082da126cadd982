// Every kind of resource, from Direct3D's two heaps. Neighbouring invocations use different descriptors.
struct Constants { uint base, step; };

[numthreads(32, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    RWStructuredBuffer<uint> outputs = ResourceDescriptorHeap[0];
    Texture2D<float4> picture = ResourceDescriptorHeap[NonUniformResourceIndex(1 + (id & 1))];
    StructuredBuffer<uint> structured = ResourceDescriptorHeap[NonUniformResourceIndex(3 + (id & 1))];
    ByteAddressBuffer bytes = ResourceDescriptorHeap[5];
    ConstantBuffer<Constants> constants = ResourceDescriptorHeap[6];
    Buffer<uint> typed = ResourceDescriptorHeap[7];
    RWTexture2D<uint> canvas = ResourceDescriptorHeap[8];
    SamplerState wrap = SamplerDescriptorHeap[NonUniformResourceIndex(id >> 1 & 1)];

    outputs[id * 5] = uint(picture.SampleLevel(wrap, float2(1.25, 0.5), 0).x);
    outputs[id * 5 + 1] = structured[id];
    outputs[id * 5 + 2] = bytes.Load(id * 4);
    outputs[id * 5 + 3] = constants.base + constants.step * id;
    outputs[id * 5 + 4] = typed[id];
    canvas[uint2(id, 0)] = 100 + id;
}
