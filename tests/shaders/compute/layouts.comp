#version 460
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 2) in;
struct Item { float number; vec3 vector; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Pointer { float values[]; };
layout(binding = 0, std140) uniform Padded { float list[2]; layout(row_major) mat2 rows; mat2 columns; } padded;
layout(binding = 1, scalar) readonly buffer Packed { Item items[2]; vec3 rest[]; } packed;
layout(set = 1, binding = 0) writeonly buffer Outputs { float outputs[][8]; };
layout(push_constant) uniform Push { Pointer pointer; };

void main() {
    uint i = gl_LocalInvocationIndex;
    Item item = packed.items[i];
    mat2 rows = padded.rows;
    outputs[i] = float[](padded.list[i], padded.rows[i].y, rows[1][i], padded.columns[i].y, item.vector.z,
                         packed.rest[i].y, float(packed.rest.length()), pointer.values[i * 3]);
}
