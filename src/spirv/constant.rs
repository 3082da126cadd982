//! Constants and specialization.

use super::limits::MAX_WORK;
use super::module::{Instruction, invalid, unsupported};
use super::probe::Probe;
use super::program::{Constant, Program};
use super::translator::Translator;
use super::types::Form;
use crate::{Result, ir::Builder};
use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

impl Program {
    pub fn declare_constant(&mut self, inst: &Instruction, specialization: &FxHashMap<u32, u64>) -> Result<()> {
        use Op::*;
        let info = self.ty(inst.ty)?;
        let scalar = |default: u64| {
            let (Form::Scalar, Some(number)) = (&info.form, info.number) else { return invalid("it is not a scalar") };
            let chosen = self.decorations.of(inst.id).get(Decoration::SpecId).and_then(|id| specialization.get(&id));
            Ok(vec![number.literal(chosen.copied().unwrap_or(default))])
        };
        let bits = match inst.op {
            ConstantNull | Undef => Vec::new(),
            ConstantTrue | SpecConstantTrue => scalar(1)?,
            ConstantFalse | SpecConstantFalse => scalar(0)?,
            Op::Constant | SpecConstant => scalar(u64::from(inst.word(0)) | u64::from(inst.word(1)) << 32)?,
            ConstantSizeOfEXT => scalar(self.ty(inst.word(0))?.size.into())?,
            ConstantComposite | SpecConstantComposite => self.assemble(inst, inst.operands.iter().copied())?,
            ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT => {
                let count = info.value_leaves()? / self.ty(self.constant(inst.word(0))?.ty)?.leaves.max(1) as usize;
                self.assemble(inst, std::iter::repeat_n(inst.word(0), count))?
            }
            SpecConstantOp => self.evaluate(&inst.wrapped()?)?,
            _ => return unsupported("this instruction, outside a function"),
        };
        self.constant_leaves += bits.len();
        if self.constant_leaves > MAX_WORK {
            return unsupported(format_args!("constants of more than {MAX_WORK} scalars in all"));
        }
        self.constants.insert(inst.id, self::Constant { ty: inst.ty, bits });
        Ok(())
    }

    pub fn constant(&self, id: u32) -> Result<&Constant> {
        self.constants.get(&id).map_or_else(|| invalid(format_args!("%{id} is not a constant")), Ok)
    }

    fn assemble(&self, inst: &Instruction, parts: impl Iterator<Item = u32>) -> Result<Vec<u64>> {
        let leaves = self.ty(inst.ty)?.value_leaves()?;
        let mut bits = Vec::with_capacity(leaves);
        for (index, id) in parts.enumerate() {
            let part = self.constant(id)?;
            let count = self.ty(self.child(inst.ty, index as u32)?.ty)?.leaves;
            if self.ty(part.ty)?.leaves != count {
                return invalid(format_args!("%{id} has the wrong type"));
            }
            bits.extend(part.bits.iter().copied().chain(std::iter::repeat(0)).take(count as usize));
        }
        if bits.len() == leaves { Ok(bits) } else { invalid("it has too few constituents") }
    }

    /// Translates an operation on constants, which the builder folds.
    fn evaluate(&mut self, inst: &Instruction) -> Result<Vec<u64>> {
        let builder = Builder::new();
        let mut probe = Probe(&builder);
        let mut translator = Translator::new(self, &builder, &mut probe);
        translator.compute(inst)?;
        let bits: Option<_> = translator.data(inst.id)?.leaves.iter().map(|leaf| leaf.as_constant()).collect();
        self.constant_leaves += translator.work;
        bits.map_or_else(|| invalid(format_args!("Op{:?} does not give a constant", inst.op)), Ok)
    }
}
