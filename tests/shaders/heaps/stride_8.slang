// flags: -capability spvDescriptorHeapEXT -spirv-resource-heap-stride 8 -spirv-sampler-heap-stride 8
#include "hlsl_heap.hlsli"
