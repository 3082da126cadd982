// What the vertex shaders of meshes hand to their fragment shaders. The includer defines DIRECTION as in or out.
layout(location = 0) DIRECTION vec3 world_position;
layout(location = 1) DIRECTION vec3 world_normal;
layout(location = 2) DIRECTION vec2 uv;
layout(location = 3) DIRECTION vec3 tint;
