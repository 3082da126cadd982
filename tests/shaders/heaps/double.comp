#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require
layout(descriptor_heap) buffer Values { uint values[]; } buffers[];
layout(push_constant) uniform Push { uint index; };

void main() {
    buffers[index].values[gl_GlobalInvocationID.x] *= 2;
}
