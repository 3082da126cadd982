#define DIRECTION in
#include "surface.glsl"
layout(location = 0) out vec4 color;

// Blinn-Phong under a sun and a sky.
vec4 shade(vec3 albedo) {
    const vec3 SUN = normalize(vec3(-0.4, 0.7, 0.6));
    const vec3 EYE = vec3(0.0, 4.0, 10.0);
    vec3 n = normalize(world_normal);
    vec3 halfway = normalize(SUN + normalize(EYE - world_position));
    float diffuse = max(dot(n, SUN), 0.0);
    float specular = pow(max(dot(n, halfway), 0.0), 40.0);
    vec3 ambient = mix(vec3(0.06, 0.05, 0.04), vec3(0.14, 0.17, 0.24), n.y * 0.5 + 0.5);
    return vec4(albedo * tint * (ambient + 0.85 * diffuse) + 0.3 * specular, 1.0);
}
