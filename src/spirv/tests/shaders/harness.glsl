// Each lane has one input word, and appends its results with `put`.
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

uint written = 0;

void put(uint value) { results[16 * written++ + gl_LocalInvocationIndex] = value; }
void put(int value) { put(uint(value)); }
void put(float value) { put(floatBitsToUint(value)); }
void put(bool value) { put(uint(value)); }
uint given() { return inputs[gl_LocalInvocationIndex]; }
