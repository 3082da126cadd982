//! What a shader and the routine around it know of each other.

use crate::ir::{Address, Type, Val};
use crate::routine::image::{ImageArgs, ImageOp};
use rspirv::spirv::BuiltIn;
use smallvec::SmallVec;

/// One 32-bit word of a stage's inputs or outputs. A 16-bit value travels widened, and a 64-bit one as two `I32`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    pub location: u32,
    pub component: u32,
    /// The input of dual-source blending that a fragment output feeds.
    pub index: u32,
}

/// The facts about a shader that its pipeline needs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interface {
    pub workgroup_size: [u32; 3],
    /// The slots that it reads, in order.
    pub inputs: Vec<Slot>,
    /// Those of `inputs` that are not interpolated.
    pub flat_inputs: Vec<Slot>,
    /// The slots that it writes, in order.
    pub outputs: Vec<Slot>,
    /// What it asks of [`Environment::builtin`].
    pub builtin_inputs: Vec<BuiltIn>,
    pub builtin_outputs: Vec<BuiltIn>,
    /// How many it writes or, in a fragment shader, reads.
    pub clip_distances: u32,
    pub cull_distances: u32,
    /// Whether it may kill or demote an invocation.
    pub discards: bool,
    /// Whether it may write to a buffer or an image.
    pub side_effects: bool,
    pub early_fragment_tests: bool,
    /// Whether it must run once for each sample.
    pub sample_rate: bool,
    /// Whether it can tell which invocations share its subgroup.
    pub uses_subgroups: bool,
    pub uses_barriers: bool,
    pub uses_shared_memory: bool,
    pub uses_images: bool,
    pub uses_input_attachments: bool,
    /// IR instructions, with one for each image instruction.
    pub size: usize,
}

impl Interface {
    pub fn reads(&self, builtin: BuiltIn) -> bool {
        self.builtin_inputs.contains(&builtin)
    }

    pub fn writes(&self, builtin: BuiltIn) -> bool {
        self.builtin_outputs.contains(&builtin)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum InterpolationMode {
    Flat,
    #[default]
    Perspective,
    Linear,
}

/// Where in its pixel a fragment input is evaluated.
#[derive(Clone, Copy, Debug, Default)]
pub enum InterpolationPoint<'b> {
    #[default]
    Center,
    Centroid,
    OwnSample,
    /// An `I32` sample number.
    Sample(Val<'b>),
    /// In pixels from the centre.
    Offset([Val<'b>; 2]),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Interpolation<'b> {
    pub mode: InterpolationMode,
    pub at: InterpolationPoint<'b>,
}

/// The routine around a shader. Its methods may be called anywhere, and repeatedly.
pub trait Environment<'b> {
    /// Where the [`crate::resource::RawBindings`] are.
    fn bindings(&self) -> Address<'b>;

    /// `ty` is `I32` or `F32`.
    fn input(&mut self, slot: Slot, ty: Type, interpolation: Interpolation<'b>) -> Val<'b>;

    /// One component of a built-in, of the type that [`supplied_builtin`] gives.
    fn builtin(&mut self, builtin: BuiltIn, component: u32) -> Val<'b>;

    fn image(&mut self, op: &ImageOp, args: &ImageArgs<'b>) -> SmallVec<[Val<'b>; 4]>;
}

/// The most clip distances, and the most cull distances.
pub const MAX_DISTANCES: u32 = 8;

/// The type and number of components of each built-in input that an [`Environment`] supplies.
pub fn supplied_builtin(builtin: BuiltIn) -> Option<(Type, u32)> {
    use BuiltIn::*;
    Some(match builtin {
        VertexIndex | InstanceIndex | BaseVertex | BaseInstance | DrawIndex | ViewIndex | SampleId | SampleMask
        | PrimitiveId | Layer | ViewportIndex | LocalInvocationIndex | SubgroupId => (Type::I32, 1),
        WorkgroupId | NumWorkgroups | LocalInvocationId => (Type::I32, 3),
        FrontFacing | HelperInvocation => (Type::BOOL, 1),
        PointCoord | SamplePosition => (Type::F32, 2),
        FragCoord => (Type::F32, 4),
        ClipDistance | CullDistance => (Type::F32, MAX_DISTANCES),
        _ => return None,
    })
}

/// What one invocation leaves behind.
#[derive(Clone, Debug)]
pub struct Outputs<'b> {
    /// An `I32` or `F32` for each of [`Interface::outputs`].
    pub slots: Vec<(Slot, Val<'b>)>,
    /// Every component of each of [`Interface::builtin_outputs`].
    pub builtins: Vec<(BuiltIn, u32, Val<'b>)>,
    /// A `Bool`.
    pub discarded: Val<'b>,
}
