//! Scenes, each checked against a model of the specification's rules.

mod blending;
mod clipping;
mod depth_stencil;
mod extensions;
mod formats;
mod fragments;
mod model;
mod multisampling;
mod order;
mod passes;
mod primitives;
mod scene;
mod textures;
