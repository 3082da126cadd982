#version 460
layout(binding = 0) writeonly buffer Results { uint results[]; };
layout(binding = 1) uniform Constant { uint value; } constant_offset[2];
layout(binding = 2) uniform PushIndex { uint value; } push_index;
layout(binding = 3) uniform Indirect { uint value; } indirect_index;
layout(binding = 4) uniform IndirectArray { uint value; } indirect_array[2];
layout(binding = 5) uniform HeapData { uint value; } heap_data;
layout(binding = 6) uniform PushData { uint value; } push_data;
layout(binding = 7) uniform IndirectAddress { uint value; } indirect_address;
layout(set = 40, binding = 5000) uniform sampler2D combined;
layout(set = 40, binding = 5001) uniform sampler2D embedded;

void main() {
    uint values[] = uint[](
        constant_offset[0].value, constant_offset[1].value, push_index.value, indirect_index.value,
        indirect_array[0].value, indirect_array[1].value, heap_data.value, push_data.value, indirect_address.value,
        uint(textureLod(combined, vec2(1.25), 0).r), uint(textureLod(embedded, vec2(1.25), 0).r));
    for (int i = 0; i < values.length(); i++) results[i] = values[i];
}
