// flags: -capability spvDescriptorHeapEXT -spirv-resource-heap-stride 64 -spirv-sampler-heap-stride 64
#include "hlsl_heap.hlsli"
