#version 460
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
layout(binding = 0) writeonly buffer Outputs { uvec4 outputs[]; };

uint packed(uvec3 id) { return id.x | id.y << 8 | id.z << 16; }

void main() {
    uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize, id = gl_GlobalInvocationID;
    outputs[(id.z * size.y + id.y) * size.x + id.x] +=
        uvec4(packed(gl_WorkGroupID), packed(gl_LocalInvocationID), gl_LocalInvocationIndex, 1);
}
