#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
layout(location = 0) flat in vec4 color;
layout(location = 0) out vec4 result;
layout(binding = 0) buffer Counter { uint survivors; };

void main() {
    ivec2 at = ivec2(gl_FragCoord);
    if ((at.x + at.y + int(color.r * 8.0)) % 3 == 0) demote;
    // Demoted neighbours still take part.
    result = color * dFdx(gl_FragCoord.x);
    if ((at.x & 8) != 0 && color.g > 0.5) terminateInvocation;
    atomicAdd(survivors, 1);
}
