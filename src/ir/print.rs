//! The text form of the IR, for dumps.

use super::*;
use std::fmt::{self, Debug, Display, Formatter};

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{:?}{}", self.scalar, if self.vector { "x" } else { "" })
    }
}

/// Writes `results = op args`.
pub fn write_inst(f: &mut Formatter, values: &Values, op: &dyn Debug, args: &[Value], results: Results) -> fmt::Result {
    for result in results.iter() {
        write!(f, "v{}:{} ", result.0, values[result])?;
    }
    write!(f, "{}{op:?}", if results.count() > 0 { "= " } else { "" })?;
    for &arg in args {
        let ty = values[arg].scalar;
        match values.constant(arg) {
            Some(bits) if ty.is_float() => write!(f, " {:?}", eval::float(ty, bits))?,
            Some(bits) => write!(f, " {}", eval::signed(ty, bits))?,
            None => write!(f, " v{}", arg.0)?,
        }
    }
    writeln!(f)
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut depth = 1;
        for inst in &self.insts {
            depth -= usize::from(matches!(inst.op, Op::Else | Op::End));
            write!(f, "{:1$}", "", 2 * depth)?;
            let op: &dyn Debug = match &inst.op {
                Op::Pure(op) => op,
                Op::Machine(op) => op,
                op => op,
            };
            write_inst(f, &self.values, op, &inst.args, inst.results)?;
            depth += usize::from(inst.op.opens().is_some() || inst.op == Op::Else);
        }
        Ok(())
    }
}
