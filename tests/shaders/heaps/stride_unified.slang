// flags: -capability spvDescriptorHeapEXT -spirv-unified-descriptor-heap-stride
#include "hlsl_heap.hlsli"
