// The sun, the sky, and the way from radiance to pixels.
#include "scene.glsl"
layout(constant_id = 0) const bool TONE_MAP = true;
layout(location = 0) out vec4 color;

const vec3 SUNLIGHT = vec3(5.2, 2.7, 1.15);
const vec3 DEEP_WATER = vec3(0.003, 0.022, 0.034);

float noise(vec2 at) {
    return texture(TEXTURE(noise, repeat), at).a;
}

// From 0 opposite the sun to 1 towards it.
float sunward(vec3 direction) {
    return dot(direction, SCENE.sun) * 0.5 + 0.5;
}

vec3 clear_sky(vec3 direction) {
    float up = max(direction.y, 0.0);
    float warmth = sunward(direction);
    vec3 horizon = mix(vec3(0.42, 0.2, 0.27), vec3(2.6, 1.0, 0.22), smoothstep(0.15, 0.95, warmth));
    vec3 middle = mix(vec3(0.1, 0.13, 0.3), vec3(0.55, 0.42, 0.42), smoothstep(0.25, 1.0, warmth));
    vec3 radiance = mix(vec3(0.02, 0.07, 0.22), middle, exp(-up * 4.5));
    return mix(radiance, horizon, exp(-up * 11.0)) + SUNLIGHT * 0.5 * pow(warmth, 24.0);
}

vec3 sky(vec3 direction) {
    vec2 at = direction.xz / (abs(direction.y) + 0.09) * vec2(0.1, 0.11) + vec2(0.37, 0.11);
    float density = noise(at);
    float cover = smoothstep(0.4, 0.75, density) * smoothstep(0.01, 0.12, direction.y);
    // A cloud is lit where it thins out towards the sun, and from below.
    float lit = clamp(0.35 + 3.0 * (density - noise(at + vec2(-0.008, -0.014))), 0.0, 1.0);
    vec3 glow = mix(vec3(0.6, 0.22, 0.25), vec3(2.4, 1.0, 0.4), smoothstep(0.25, 0.9, sunward(direction)));
    return mix(clear_sky(direction), mix(vec3(0.09, 0.07, 0.15), glow, lit * lit), cover * 0.9);
}

// The share of the sun that reaches a point.
float unshadowed(vec3 position) {
    vec3 at = (SCENE.to_shadow * vec4(position, 1.0)).xyz * vec3(0.5, 0.5, 1.0) + vec3(0.5, 0.5, 0.0);
    float sum = 0.0;
    for (int i = 0; i < 9; i++) {
        vec2 offset = vec2(i % 3 - 1, i / 3 - 1) * vec2(0.0005, 0.0008);
        sum += textureLod(sampler2DShadow(textures[SCENE.shadow], samplers[SCENE.compare]), at + vec3(offset, 0.0), 0.0);
    }
    return sum / 9.0;
}

// The island's height around a point, over about 2^level texels.
float height_near(vec2 position, float level) {
    return textureLod(TEXTURE(heights, clamp), position / SCENE.island_reach * 0.5 + 0.5, level).a * SCENE.island_height;
}

float fresnel(float cosine) {
    return pow(1.0 - clamp(cosine, 0.0, 1.0), 5.0);
}

// The sun's GGX highlight.
float highlight(vec3 normal, vec3 view, float roughness) {
    float cosine = max(dot(normal, normalize(view + SCENE.sun)), 0.0);
    float spread = roughness * roughness;
    float d = cosine * cosine * (spread - 1.0) + 1.0;
    return 0.25 * spread / (d * d) * max(dot(normal, SCENE.sun), 0.0);
}

void emit(vec3 radiance) {
    vec3 filmic = radiance * (2.5 * radiance + 0.12) / (radiance * (2.4 * radiance + 0.7) + 0.2);
    color = vec4(TONE_MAP ? filmic : min(radiance, 8.0), 1.0);
}
