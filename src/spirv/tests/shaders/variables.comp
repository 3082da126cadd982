#version 460
#extension GL_GOOGLE_include_directive : require
#include "harness.glsl"

layout(constant_id = 3) const int size = 2;
const ivec3 sizes = ivec3(size, size * 3, -size);
const ivec2 swizzled = sizes.zy;

struct Item { bool odd; double weight; uvec2 pair; };
const uvec2 table[6] = uvec2[](uvec2(2, 3), uvec2(5, 7), uvec2(11, 13), uvec2(17, 19), uvec2(23, 29), uvec2(31, 37));
shared uint exchange[16];

void fill(out Item items[12], uint x) {
    for (uint i = 0; i < 12; i++) items[i] = Item((x + i) % 2 == 1, double(i) + 0.5, uvec2(x, i));
}

void main() {
    uint x = given();
    put(table[x % 6].y);
    uint small[3][2] = uint[][](uint[](1, 2), uint[](3, 4), uint[](5, 6));
    small[x % 3][x % 2] = 50;
    put(small[x / 3 % 3][1]);
    Item items[12];
    fill(items, x);
    items[x % 12].pair[x % 2] += 7;
    put(items[x / 2 % 12].odd);
    put(float(items[x % 12].weight));
    put(items[x % 12].pair.y);
    uint sized[size + 1];
    put(sized.length());
    put(swizzled.x + 100 * swizzled.y);
    bool flag;
    if (x % 2 == 1) flag = true;
    put(flag);
    exchange[gl_LocalInvocationIndex] = x;
    barrier();
    put(exchange[15 - gl_LocalInvocationIndex]);
}
