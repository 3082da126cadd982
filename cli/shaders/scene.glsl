// The scene's resources, all of them in the descriptor heaps.
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_nonuniform_qualifier : require

layout(descriptor_heap) uniform texture2D textures[];
layout(descriptor_heap) uniform sampler samplers[];
layout(descriptor_heap) uniform Scene {
    mat4 to_shadow;
    mat4 from_clip;
    vec3 sun;
    float island_reach;
    float island_height;
    // Indices into `textures`.
    uint rock, noise, heights, shadow, mirror;
    // Indices into `samplers`.
    uint repeat, clamp, compare;
} scenes[];

layout(push_constant) uniform Pass {
    mat4 to_clip;
    vec3 eye;
    uint uniforms;
};

#define SCENE scenes[uniforms]
#define TEXTURE(image, filtering) sampler2D(textures[SCENE.image], samplers[SCENE.filtering])
