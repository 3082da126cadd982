//! From one invocation to many: a flat program of scalars, vectors, masks and branches.

mod program;

pub use program::{Block, BlockId, Edge, LaneInst, LaneOp, Program, Terminator};
