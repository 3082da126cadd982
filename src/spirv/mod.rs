//! SPIR-V words to IR.

mod interface;
mod module;
mod shader;

pub use interface::{
    Environment, Interface, Interpolation, InterpolationMode, InterpolationPoint, MAX_DISTANCES, Outputs, Slot,
    supplied_builtin,
};
pub use module::Module;
pub use rspirv::spirv::BuiltIn;
pub use shader::{Shader, ShaderInfo};
