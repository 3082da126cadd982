#version 460
#extension GL_GOOGLE_include_directive : require
#include "probe.glsl"

layout(constant_id = 0) const uint COUNT = 1;
layout(constant_id = 1) const int OFFSET = 0;
layout(constant_id = 2) const float SCALE = 1.0;
layout(constant_id = 7) const bool FLIP = false;
layout(constant_id = 9) const uint UNSET = 41;
const uint LENGTH = COUNT * 2 + 1;
const ivec3 VECTOR = ivec3(OFFSET, int(COUNT), OFFSET / 2);
const ivec2 SWIZZLED = VECTOR.zx;
const uint CHOSEN = FLIP ? UNSET << 1 : COUNT;

void main() {
    uint list[LENGTH];
    for (uint i = 0; i < LENGTH; i++) list[i] = words().x + i;
    put(list[words().y % LENGTH]); put(SWIZZLED.x); put(SWIZZLED.y); put(CHOSEN); put(float(words().z & 255) * SCALE);
}
