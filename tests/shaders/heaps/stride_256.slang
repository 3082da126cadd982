// flags: -capability spvDescriptorHeapEXT -spirv-resource-heap-stride 256 -spirv-sampler-heap-stride 256
#include "hlsl_heap.hlsli"
