#version 460
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"
layout(location = 0) in vec3 mesh_position;
layout(location = 1) in vec3 mesh_normal;
layout(location = 2) in vec4 position_and_scale;
layout(location = 3) in vec3 instance_color;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) flat out vec3 tint;
layout(location = 3) flat out vec3 origin;

void main() {
    origin = position_and_scale.xyz;
    position = mesh_position * position_and_scale.w + origin;
    position.y = max(position.y, 0.0);
    normal = mesh_normal;
    tint = instance_color;
    gl_Position = to_clip * vec4(position, 1.0);
}
