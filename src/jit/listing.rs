//! A routine as text, at each stage of its compilation.

use super::{Compiler, Tier};
use crate::{
    Result,
    ir::Function,
    lanes::{self, Effort},
    pool::DefaultFloatMode,
    settings::{Dump, Settings},
};

pub struct Listing {
    /// One invocation, after the last pass before vectorisation.
    pub ir: String,
    pub lanes: String,
    pub back_end: &'static str,
    pub code_bytes: usize,
    pub machine_code: String,
}

impl Listing {
    /// Compiles the function as a hot routine.
    pub fn new(settings: &Settings, function: Function) -> Result<Listing> {
        let _mode = DefaultFloatMode::enter();
        let (mut ir, mut is_scalar) = (String::new(), true);
        let mut program = lanes::lower(function, Effort::Full, &mut |pass, text| {
            is_scalar &= pass != "vectorise";
            if is_scalar {
                ir = text.to_string();
            }
        });
        let compiler = Compiler::new(Settings { dump: Dump { asm: true, ..Dump::default() }, ..settings.clone() });
        let mut keep = std::mem::take(&mut program.keep);
        let emitted = compiler.emit(&program, Tier::Hot, &mut keep)?;
        Ok(Listing {
            ir,
            lanes: program.to_string(),
            back_end: emitted.back_end,
            code_bytes: emitted.bytes.len(),
            machine_code: emitted.listing.unwrap_or_default(),
        })
    }
}
