// flags: -capability spvDescriptorHeapEXT -spirv-resource-heap-stride 32 -spirv-sampler-heap-stride 32
#include "hlsl_heap.hlsli"
