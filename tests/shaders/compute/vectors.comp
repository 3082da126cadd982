#version 460
#extension GL_GOOGLE_include_directive : require
#include "probe.glsl"

void main() {
    vec3 a = floats().xyz, b = floats().wxy * vec3(1, -1, 0.5), normal = normalize(b);
    put(dot(a, b)); put(cross(a, b)); put(length(a)); put(distance(a, b)); put(normal);
    put(reflect(a, normal)); put(refract(normalize(a), normal, 0.5)); put(faceforward(a, b, a));
    put(any(lessThan(a, b))); put(all(lessThan(a, b))); put(mix(a, b, greaterThan(a, vec3(0))));
    vec4 unit = floats() * 0.5;
    put(packUnorm4x8(unit)); put(packSnorm4x8(unit)); put(packUnorm2x16(unit.xy)); put(packSnorm2x16(unit.xy));
    put(packHalf2x16(floor(a.xy * 64.0)));
    uint bits = words().x;
    put(unpackUnorm4x8(bits)); put(unpackSnorm4x8(bits)); put(unpackUnorm2x16(bits)); put(unpackSnorm2x16(bits));
    put(unpackHalf2x16(bits & 0xbfffbfffu | 0x04000400u));
}
