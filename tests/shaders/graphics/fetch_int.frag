#version 460
layout(binding = 0) uniform isampler2D source;
layout(location = 0) out ivec4 result;

void main() {
    result = texelFetch(source, textureSize(source, 0) - 1 - ivec2(gl_FragCoord), 0);
}
