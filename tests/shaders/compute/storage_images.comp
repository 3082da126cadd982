#version 460
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform readonly image2D source;
layout(binding = 1) uniform writeonly image2DArray layers;
layout(binding = 2, rgba16i) uniform writeonly iimage3D volume;
layout(binding = 3, r32ui) uniform uimage2D counts;
layout(binding = 4, r32f) uniform imageBuffer texels;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID), size = imageSize(source);
    if (any(greaterThanEqual(at, size))) return;
    vec4 color = imageLoad(source, size - 1 - at);
    imageStore(layers, ivec3(at, 0), color);
    imageStore(layers, ivec3(at, 1), 1.0 - color);
    imageStore(volume, ivec3(at.x, 0, at.y), ivec4(at, -at.x, imageSize(layers).z));
    imageAtomicAdd(counts, at & 1, 1);
    int i = at.y * size.x + at.x;
    imageStore(texels, i, imageLoad(texels, i) * 2.0);
}
