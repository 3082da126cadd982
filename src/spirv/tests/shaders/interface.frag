#version 460

layout(location = 1, component = 2) sample in vec2 position;
layout(location = 2) flat in dvec3 wide;
layout(location = 4) in float unread;
layout(location = 0, index = 1) out vec4 colour;
layout(binding = 2) uniform sampler2DShadow shadow;

void main() {
    if (wide.z > gl_FragCoord.x) discard;
    colour.y = textureProj(shadow, position.xyxy);
    gl_FragDepth = interpolateAtOffset(position.x, vec2(0.25));
}
