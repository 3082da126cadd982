//! One entry point, specialised and checked.

use super::module::unsupported;
use super::{Environment, Interface, Module, Outputs};
use crate::{Result, ir::Builder, resource::BindingLayout};
use ash::vk;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ShaderInfo {
    pub stage: vk::ShaderStageFlags,
    pub entry: String,
    /// The id and the zero-extended bits of each specialization constant that is set.
    pub specialization: Vec<(u32, u64)>,
    pub layout: BindingLayout,
}

pub struct Shader {
    pub module: Arc<Module>,
    pub info: ShaderInfo,
    pub interface: Interface,
}

impl Shader {
    /// Translates the shader once on trial, so that every error arrives here.
    pub fn new(_module: Arc<Module>, info: ShaderInfo) -> Result<Shader> {
        unsupported(format_args!("{:?} shaders", info.stage))
    }

    /// Writes one invocation where the builder is.
    pub fn emit<'b>(&self, _builder: &'b Builder, _environment: &mut dyn Environment<'b>) -> Result<Outputs<'b>> {
        unsupported(format_args!("{:?} shaders", self.info.stage))
    }
}
