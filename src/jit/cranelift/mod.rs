//! The back end for every CPU. A vector becomes several 128-bit parts, and the code needs no relocations.

mod arithmetic;
mod emitter;
mod helpers;
mod memory;
mod shuffle;
mod stretch;
mod translate;

use super::{Emitted, Tier};
use crate::{Error, Result, ir::Keep, lanes::Program};
use cranelift_codegen::{
    CodegenError, Context,
    control::ControlPlane,
    isa::{self, OwnedTargetIsa},
    settings::{self, Configurable},
};
use parking_lot::Mutex;

/// A context keeps the memory of its largest function, so those of larger programs than this are not reused.
const LARGEST_REUSED: usize = 4096;

pub struct Cranelift {
    quick: OwnedTargetIsa,
    hot: OwnedTargetIsa,
    idle_contexts: Mutex<Vec<Context>>,
}

/// Cranelift's names for the extensions that this CPU has.
pub fn host_features() -> Vec<&'static str> {
    macro_rules! detected {
        ($has:ident: $($feature:tt $flag:literal),*) => {
            [$((std::arch::$has!($feature), $flag)),*]
        };
    }
    #[cfg(target_arch = "x86_64")]
    let features = detected!(is_x86_feature_detected:
        "sse3" "has_sse3", "ssse3" "has_ssse3", "sse4.1" "has_sse41", "sse4.2" "has_sse42", "popcnt" "has_popcnt",
        "avx" "has_avx", "avx2" "has_avx2", "fma" "has_fma", "bmi1" "has_bmi1", "bmi2" "has_bmi2", "lzcnt" "has_lzcnt"
    );
    #[cfg(target_arch = "aarch64")]
    let features = detected!(is_aarch64_feature_detected: "lse" "has_lse");
    features.into_iter().filter_map(|(present, flag)| present.then_some(flag)).collect()
}

fn target(features: &[&str], allocator: &str) -> std::result::Result<OwnedTargetIsa, Box<dyn std::error::Error>> {
    let mut flags = settings::builder();
    for (name, value) in [
        // `lanes` has already optimised, and Cranelift's scheduling would undo the order that keeps registers free.
        ("opt_level", "none"),
        ("regalloc_algorithm", allocator),
        ("enable_verifier", if cfg!(test) { "true" } else { "false" }),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value)?;
    }
    let mut builder = isa::lookup(target_lexicon::HOST)?;
    features.iter().try_for_each(|feature| builder.enable(feature))?;
    Ok(builder.finish(settings::Flags::new(flags))?)
}

impl Cranelift {
    /// `features` are some of [`host_features`].
    pub fn new(features: &[&str]) -> Result<Cranelift> {
        let target = |allocator| {
            target(features, allocator).map_err(|error| Error::Unsupported(format!("Cranelift on this CPU: {error}")))
        };
        Ok(Cranelift { quick: target("single_pass")?, hot: target("backtracking")?, idle_contexts: Mutex::default() })
    }

    /// What the code points at is added to `keep`.
    pub fn emit(&self, program: &Program, tier: Tier, with_listing: bool, keep: &mut Keep) -> Result<Emitted> {
        let isa = if tier == Tier::Quick { &*self.quick } else { &*self.hot };
        let mut context = self.idle_contexts.lock().pop().unwrap_or_else(Context::new);
        translate::translate(program, tier, isa, &mut context.func, keep);
        context.set_disasm(with_listing);
        let code = context.compile(isa, &mut ControlPlane::default()).map_err(|error| match error.inner {
            CodegenError::ImplLimitExceeded | CodegenError::CodeTooLarge => {
                Error::Unsupported(format!("a routine of {} instructions is too large to compile", program.size()))
            }
            other => Error::Internal(format!("Cranelift: {other:?}")),
        })?;
        if let Some(relocation) = code.buffer.relocs().first() {
            return Err(Error::Internal(format!("Cranelift asks for {:?}", relocation.target)));
        }
        let emitted =
            Emitted { back_end: "Cranelift", bytes: code.code_buffer().to_vec(), listing: code.vcode.clone() };
        if program.size() <= LARGEST_REUSED {
            context.clear();
            self.idle_contexts.lock().push(context);
        }
        Ok(emitted)
    }
}
