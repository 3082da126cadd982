#version 460
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Indices { uint indices[]; };
layout(binding = 1) writeonly buffer Outputs { uint outputs[][5]; };
layout(binding = 2) readonly buffer Source { uint source[]; };
layout(binding = 3) writeonly buffer Destination { uint destination[]; };
layout(binding = 4) uniform utexture2D picture;
layout(binding = 5) uniform utextureBuffer texels;
layout(binding = 6, r32ui) uniform writeonly uimage2D canvas;

void main() {
    uint i = gl_GlobalInvocationID.x, index = indices[i];
    outputs[i] = uint[](source[index], source[i], source[indices[63]], texelFetch(picture, ivec2(index, 0), 0).x,
                        texelFetch(texels, int(index)).x);
    destination[index] = index;
    imageStore(canvas, ivec2(index, 0), uvec4(index));
}
