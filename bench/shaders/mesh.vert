#version 460
#extension GL_GOOGLE_include_directive : require
#include "mesh_vertex.glsl"
layout(location = 3) in vec4 position_and_scale;
layout(location = 4) in vec4 color_and_uv_scale;
layout(push_constant) uniform Push { mat4 camera; };

void main() {
    world_position = position * position_and_scale.w + position_and_scale.xyz;
    world_normal = normal;
    uv = texcoord * color_and_uv_scale.w;
    tint = color_and_uv_scale.rgb;
    gl_Position = camera * vec4(world_position, 1.0);
}
