#version 450
// Samples the centres of the first four texels of the top row.
layout(local_size_x = 4) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) writeonly buffer Results { vec4 colors[]; };

void main() {
    uint x = gl_LocalInvocationIndex;
    colors[x] = textureLod(picture, (vec2(x, 0) + 0.5) / textureSize(picture, 0), 0);
}
