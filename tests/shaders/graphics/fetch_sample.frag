#version 460
layout(binding = 0) uniform sampler2DMS source;
layout(push_constant) uniform Push { int index; };
layout(location = 0) out vec4 result;

void main() {
    result = texelFetch(source, ivec2(gl_FragCoord), index);
}
