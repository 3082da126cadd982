// flags: -capability spvDescriptorHeapEXT -spirv-resource-heap-stride 128 -spirv-sampler-heap-stride 128
#include "hlsl_heap.hlsli"
