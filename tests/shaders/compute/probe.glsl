// Each invocation reads four words, and puts its results one after another.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Inputs { uvec4 inputs[]; };
layout(binding = 1) writeonly buffer Outputs { uint outputs[]; };

uint cursor = 0;

uvec4 words() { return inputs[gl_GlobalInvocationID.x]; }
vec4 floats() { return uintBitsToFloat(words()); }

void put(uint value) { outputs[cursor++ * inputs.length() + gl_GlobalInvocationID.x] = value; }
void put(int value) { put(uint(value)); }
void put(bool value) { put(uint(value)); }
void put(float value) { put(floatBitsToUint(value)); }
void put(uvec2 value) { put(value.x); put(value.y); }
void put(vec2 value) { put(value.x); put(value.y); }
void put(vec3 value) { put(value.xy); put(value.z); }
void put(vec4 value) { put(value.xyz); put(value.w); }
