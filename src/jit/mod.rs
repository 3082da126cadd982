//! From a function to machine code, through one of the back ends.

mod memory;

use crate::{
    Error, Result,
    ir::{Function, Keep},
    lanes::Program,
    pool::Scratch,
    settings::Settings,
};
use memory::Executable;

/// What a compilation is meant to save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tier {
    /// Compile time.
    Quick,
    /// Run time.
    Hot,
}

/// Compiles routines, on any number of threads at once.
pub struct Compiler {
    pub settings: Settings,
}

impl Compiler {
    pub fn new(settings: Settings) -> Compiler {
        Compiler { settings }
    }

    /// `name` appears in dumps and errors.
    pub fn compile(&self, name: &str, _function: Function, _tier: Tier) -> Result<Code> {
        Err(Error::Internal(format!("{name}: no back end is connected")))
    }
}

/// A compiled routine. Dropping it frees the machine code.
pub struct Code {
    executable: Executable,
    scratch_bytes: usize,
    size: usize,
    _keep: Keep,
}

impl Code {
    pub fn load(bytes: &[u8], program: Program) -> Result<Code> {
        let executable = Executable::new(bytes)?;
        Ok(Code { executable, scratch_bytes: program.scratch_bytes, size: program.size(), _keep: program.keep })
    }

    /// # Safety
    /// `context` is what the routine expects, and every address that the routine derives from it is valid.
    #[inline]
    pub unsafe fn run(&self, context: *const u8, scratch: &mut Scratch) {
        // SAFETY: the caller vouches for the context, and the scratch memory is as large as the routine needs.
        unsafe { self.executable.call(context, scratch.reserve(self.scratch_bytes).as_mut_ptr()) }
    }

    /// The number of lane instructions, as an estimate of the work in one run.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn bytes(&self) -> &[u8] {
        self.executable.bytes()
    }
}
