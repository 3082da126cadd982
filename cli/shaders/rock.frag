#version 460
#extension GL_GOOGLE_include_directive : require
#include "solid.glsl"

// How much of the sky a point sees, judged by how far the blurred island rises above it.
float openness(vec3 face) {
    float open = 1.0;
    for (float level = 2.0; level <= 5.0; level++) {
        float radius = 0.04 * exp2(level);
        float above = height_near(position.xz + face.xz * radius * 0.7, level) - position.y;
        open *= 1.0 - 0.5 * smoothstep(-0.3, 1.0, above / radius);
    }
    return open;
}

void main() {
    vec3 face = normalize(normal);
    bool top = face.y > 0.9;
    vec3 across = top ? vec3(1.0, 0.0, 0.0) : normalize(vec3(face.z, 0.0, -face.x));
    vec3 along = cross(face, across);
    vec2 uv = vec2(dot(position, across), dot(position, along)) * 0.4 + origin.xz * 3.7;
    vec4 stone = texture(TEXTURE(rock, repeat), uv);
    float east = texture(TEXTURE(rock, repeat), uv + vec2(0.006, 0.0)).a;
    float north = texture(TEXTURE(rock, repeat), uv + vec2(0.0, 0.006)).a;
    vec3 n = normalize(face + 7.0 * ((stone.a - east) * across + (stone.a - north) * along));

    // Basalt cracks into drums as it cools.
    float drum = (origin.y - position.y) * (0.6 + tint.g) + stone.a * 0.12;
    float crack = (1.0 - smoothstep(0.0, 0.035, abs(fract(drum + 0.5) - 0.5))) * step(0.5, drum);
    float wet = 1.0 - smoothstep(0.05, 0.3, position.y - 0.3 * (stone.a - 0.5));
    float damp = noise(position.xz * 0.05) + stone.a - 2.2 * (origin.y - position.y);
    float moss = smoothstep(0.9, 1.15, damp) * smoothstep(0.4, 0.9, position.y);
    vec3 albedo = mix(stone.rgb * tint, vec3(0.075, 0.1, 0.02) * (2.6 * stone.a - 0.3), moss);
    albedo *= (1.0 - 0.65 * wet) * (1.0 - 0.7 * crack);

    vec3 view = normalize(eye - position);
    float open = openness(face);
    vec3 sun = SUNLIGHT * unshadowed(position + face * 0.03);
    vec3 ambient = vec3(0.12, 0.19, 0.36) * (1.0 + 0.6 * n.y) + 0.22 * clear_sky(normalize(vec3(n.x, 0.12, n.z)));
    vec3 diffuse = albedo * (sun * max(dot(n, SCENE.sun), 0.0) + ambient * open);
    vec3 sheen = clear_sky(reflect(-view, n)) * open * (0.03 + 0.45 * fresnel(dot(n, view)));
    emit(diffuse + (1.0 - moss) * (sheen + 0.05 * sun * highlight(n, view, mix(0.4, 0.2, wet))));
}
