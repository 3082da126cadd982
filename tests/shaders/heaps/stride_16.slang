// flags: -capability spvDescriptorHeapEXT -spirv-resource-heap-stride 16 -spirv-sampler-heap-stride 16
#include "hlsl_heap.hlsli"
