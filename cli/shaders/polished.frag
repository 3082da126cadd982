#version 460
#extension GL_GOOGLE_include_directive : require
#include "solid.glsl"

// The sky, the sea below the horizon, and the island where a ray would soon pass under its top.
vec3 surroundings(vec3 ray) {
    vec3 above = sky(vec3(ray.x, abs(ray.y), ray.z));
    vec3 sea = mix(DEEP_WATER, above, 0.25 + 0.75 * fresnel(-ray.y));
    vec3 ahead = position + ray * 2.5;
    float land = height_near(ahead.xz, 2.0);
    float blocked = smoothstep(-0.1, 0.2, land - ahead.y) * smoothstep(0.0, 0.1, land);
    vec3 rock = mix(vec3(0.015, 0.02, 0.025), vec3(0.22, 0.12, 0.06), sunward(-ray) * sunward(-ray));
    return mix(mix(sea, above, smoothstep(-0.02, 0.02, ray.y)), rock, blocked);
}

void main() {
    vec3 n = normalize(normal);
    vec3 view = normalize(eye - position);
    vec3 reflectance = mix(tint, vec3(0.8), 0.7 * fresnel(dot(n, view)));
    vec3 sun = SUNLIGHT * unshadowed(position + n * 0.07);
    float glints = 0.15 * highlight(n, view, 0.07) + 0.12 * highlight(n, view, 0.3);
    vec3 haze = tint * tint * (vec3(0.05, 0.04, 0.03) + 0.04 * sun * max(dot(n, SCENE.sun), 0.0));
    emit(reflectance * (1.7 * surroundings(reflect(-view, n)) + sun * glints) + haze);
}
