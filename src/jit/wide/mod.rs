//! The x86-64 back end for hot routines: AVX2 and AVX-512, in the System V calling convention.
//!
//! `select` picks instructions on virtual registers, `prune` drops the unused ones, `schedule` orders them, `allocate`
//! and `frame` place the values, and `encode` and `layout` make the bytes.

mod allocate;
mod encode;
mod frame;
mod layout;
mod liveness;
mod machine;
mod opcode;
mod prune;
mod schedule;
mod select;
mod table;

use crate::lanes::Program;
use crate::{Error, Result};
use iced_x86::{Code, Decoder, DecoderOptions, Formatter, IntelFormatter};
pub use machine::Target;

/// Leaves most of a thread's stack to others.
const LARGEST_FRAME: usize = 1 << 20;

/// Position-independent code with its entry at the start and its constants at the end, to be loaded at a multiple of 64.
pub fn emit(program: &Program, target: Target) -> Result<Vec<u8>> {
    let mut function = select::select(program, target);
    prune::prune(&mut function);
    let liveness = liveness::Liveness::new(&function);
    schedule::schedule(&mut function, &liveness);
    let allocation = allocate::allocate(&function, &liveness);
    let frame = frame::Frame::new(&function, &liveness, &allocation.needs_slot);
    if frame.bytes > LARGEST_FRAME {
        let bytes = frame.bytes;
        return Err(Error::Unsupported(format!(
            "a routine needs {bytes} bytes of stack; the limit is {LARGEST_FRAME}"
        )));
    }
    let mut encoder = encode::BlockEncoder::new(&function, &allocation, &frame);
    let bodies: encode::Encoded<Vec<_>> = (0..function.blocks.len()).map(|id| encoder.block(id)).collect();
    let code = bodies.and_then(|bodies| layout::link(&function, &bodies, &encoder.constants));
    code.map_err(|error| Error::Internal(format!("an instruction cannot be encoded: {error}")))
}

/// One line for each instruction that [`emit`] made, without the constants.
pub fn disassemble(code: &[u8]) -> String {
    let mut formatter = IntelFormatter::new();
    formatter.options_mut().set_space_after_operand_separator(true);
    formatter.options_mut().set_branch_leading_zeros(false);
    let mut text = String::new();
    let mut decoder = Decoder::new(64, code, DecoderOptions::NONE);
    for instruction in decoder.iter().take_while(|instruction| instruction.code() != Code::Int3) {
        text += &format!("{:6X}  ", instruction.ip());
        formatter.format(&instruction, &mut text);
        text.push('\n');
    }
    text
}
