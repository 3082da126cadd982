#version 460
layout(binding = 0) uniform sampler2D sources[2];
layout(binding = 1, rgba32f) writeonly uniform image2D result;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID);
    imageStore(result, at, texelFetch(sources[1], ivec2(0), 0) - texelFetch(sources[0], at, 0));
}
