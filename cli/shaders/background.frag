#version 460
#extension GL_GOOGLE_include_directive : require
// The sky and the sea. Nothing reaches below the water, so both can lie behind everything else.
#include "light.glsl"
layout(location = 0) in vec2 clip;

// The slope of the ripples.
vec2 ripples(vec2 at) {
    vec2 slope = vec2(0.0);
    for (float scale = 0.03; scale < 0.2; scale *= 2.3) {
        vec2 uv = at * scale * vec2(0.55, 1.0);
        float here = noise(uv);
        slope += vec2(here - noise(uv + vec2(0.02, 0.0)), here - noise(uv + vec2(0.0, 0.02)));
    }
    return slope * 0.075;
}

void main() {
    vec4 near = SCENE.from_clip * vec4(clip, 0.9, 1.0);
    vec3 ray = normalize(near.xyz / near.w - eye);
    bool is_sea = ray.y < 0.0;
    // Both are worked out for every pixel, because mip selection needs the neighbours.
    vec3 surface = eye + ray * eye.y / max(abs(ray.y), 1e-4);
    vec2 slope = ripples(surface.xz);
    vec3 n = normalize(vec3(slope.x, 1.0, slope.y));
    vec3 bounced = reflect(ray, n);
    vec3 above = sky(is_sea ? vec3(bounced.x, abs(bounced.y), bounced.z) : ray);

    vec4 island = vec4(0.0);
    for (float tap = -1.0; tap <= 1.0; tap++) {
        vec2 uv = clip * 0.5 + 0.5 + slope * vec2(0.2, 0.55) + vec2(0.0, 0.002 * tap);
        island += textureLod(TEXTURE(mirror, clamp), uv, 0.0) / 3.0;
    }
    float shallow = smoothstep(0.0, 0.3, height_near(surface.xz, 5.0));
    vec3 water = DEEP_WATER + vec3(0.0, 0.03, 0.025) * shallow;
    vec3 sea = mix(water, island.rgb + above * (1.0 - island.a), 0.12 + 0.8 * fresnel(dot(n, -ray)));
    float vignette = 1.0 - 0.15 * dot(clip, clip);
    emit(mix(above, sea, smoothstep(0.0, 0.006, -ray.y)) * vignette);
}
