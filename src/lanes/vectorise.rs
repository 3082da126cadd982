//! Rewrites one invocation as all lanes at once: uniform values stay scalar, and the rest become vectors.

use super::{Effort, divergence::Divergence, layout::ScratchLayout, masks::OpenConstruct, tally::Tally};
use crate::ir::{passes::Outline, *};
use smallvec::SmallVec;

pub(super) type Vals<'b> = SmallVec<[Val<'b>; 4]>;

/// How far a lane's value is recomputed in scalars before it is taken out of a vector instead.
const SCALAR_DEPTH: u32 = 6;

/// Code only runs while some lane is active, so uniform loads and stores need no mask.
pub(super) struct Vectoriser<'b> {
    pub builder: &'b Builder,
    pub old: &'b Function,
    pub outline: &'b Outline,
    pub divergence: Divergence<'b>,
    pub guesses: Option<Divergence<'b>>,
    pub layout: &'b ScratchLayout,
    pub effort: Effort,
    pub active: Val<'b>,
    pub open: Vec<OpenConstruct<'b>>,
    /// For loads of one constant cell for each run, the runs' addresses.
    pub run_addresses: rustc_hash::FxHashMap<usize, Vals<'b>>,
    values: Vec<Option<Value>>,
    used: Vec<bool>,
}

pub(super) fn vectorise(old: &Function, layout: &ScratchLayout, effort: Effort) -> Function {
    let outline = Outline::new(old);
    let builder = Builder::replacing(old);
    let mut used = vec![false; old.values.count()];
    old.insts.iter().flat_map(|inst| &inst.args).for_each(|arg| used[arg.index()] = true);
    let mut vectoriser = Vectoriser {
        builder: &builder,
        old,
        outline: &outline,
        divergence: Divergence::new(old, &outline, false),
        guesses: (effort == Effort::Full).then(|| Divergence::new(old, &outline, true)),
        layout,
        effort,
        active: builder.constant(Type::MASK, 1),
        open: Vec::new(),
        run_addresses: Default::default(),
        values: vec![None; old.values.count()],
        used,
    };
    vectoriser.tally().into_iter().for_each(Tally::clear);
    for (at, inst) in old.insts.iter().enumerate() {
        if inst.op.is_control() {
            vectoriser.control(at, inst);
        } else {
            let results = vectoriser.instruction(at, inst);
            vectoriser.define(inst.results, &results);
        }
    }
    vectoriser.tally().into_iter().for_each(Tally::settle);
    drop(vectoriser);
    builder.finish()
}

/// The value as a vector.
pub(super) fn widen(value: Val) -> Val {
    if value.ty().vector { value } else { machine(MachineOp::Splat, value, value.ty().wide()) }
}

pub(super) fn machine(op: MachineOp, arg: Val, ty: Type) -> Val {
    arg.builder.op(Op::Machine(op), &[arg], ty)
}

pub(super) fn any(mask: Val) -> Val {
    machine(MachineOp::Any, mask, Type::BOOL)
}

pub(super) fn all(mask: Val) -> Val {
    machine(MachineOp::All, mask, Type::BOOL)
}

pub(super) fn mask_bits(mask: Val) -> Val {
    machine(MachineOp::MaskToBits, mask, Type::I32)
}

impl<'b> Vectoriser<'b> {
    /// A scalar if the value is uniform, and otherwise a vector.
    pub fn get(&self, old: Value) -> Val<'b> {
        match self.old.values.constant(old) {
            Some(bits) => self.builder.constant(self.old.values[old], bits),
            None => self.builder.val(self.values[old.index()].expect("a value is defined before it is used")),
        }
    }

    pub fn is_used(&self, old: Value) -> bool {
        self.used[old.index()]
    }

    pub fn wide(&self, old: Value) -> Val<'b> {
        widen(self.get(old))
    }

    pub fn new_type(&self, old: Value) -> Type {
        Type { vector: !self.divergence.shape(old).is_uniform(), ..self.old.values[old] }
    }

    pub fn define(&mut self, old: Results, new: &[Val<'b>]) {
        for (old, &new) in old.iter().zip(new) {
            self.values[old.index()] = Some(if self.new_type(old).vector { widen(new) } else { new }.value);
        }
    }

    pub fn lane_ids(&self) -> Val<'b> {
        self.builder.op(Op::Machine(MachineOp::LaneId), &[], Type::I32.wide())
    }

    /// What one lane holds of a number, as a scalar.
    pub fn in_lane(&self, old: Value, lane: usize) -> Val<'b> {
        self.recompute(old, lane, SCALAR_DEPTH)
    }

    /// Scalar units are idle in vector code, and the vector may then not be needed at all.
    fn recompute(&self, old: Value, lane: usize, depth: u32) -> Val<'b> {
        let (value, ty) = (self.get(old), self.old.values[old]);
        let Some(at) = self.outline.definition(old).filter(|_| value.ty().vector) else { return value };
        let inst = &self.old.insts[at];
        let is_integer = |&arg: &Value| matches!(self.old.values[arg].scalar, Scalar::I32 | Scalar::I64);
        match (inst.op, self.run_addresses.get(&at)) {
            (Op::Machine(MachineOp::LaneId), _) => self.builder.u32(lane as u32),
            (Op::Pure(_), _) if depth > 0 && inst.args.iter().all(is_integer) => {
                let args: Vals = inst.args.iter().map(|&arg| self.recompute(arg, lane, depth - 1)).collect();
                self.builder.op(inst.op, &args, ty)
            }
            (Op::Load(access), Some(addresses)) => {
                let element = old.index() - inst.results.get(0).index();
                self.read(addresses[lane * addresses.len() / LANES], access, element, ty)
            }
            _ => machine(MachineOp::Extract(lane as u8), value, ty),
        }
    }

    fn instruction(&mut self, at: usize, inst: &Inst) -> Vals<'b> {
        let builder = self.builder;
        let arg = |index: usize| self.get(inst.args[index]);
        let result = || self.new_type(inst.results.get(0));
        let value = match inst.op {
            Op::Load(access) => return self.load(at, inst, access),
            Op::Store(access) => {
                self.store(inst, access);
                return Vals::new();
            }
            Op::Atomic(op, access) => self.atomic(inst, op, access),
            Op::Call { function, .. } => return self.call(inst, function),
            Op::Barrier if self.old.frame.subgroups == 1 => return Vals::new(),
            Op::Barrier | Op::Machine(MachineOp::Fence) => return builder.ops(inst.op, &[], &[]),
            Op::SubgroupId => self.subgroup_id(),
            Op::SharedBase => self.scratch() + self.layout.shared as u64,
            Op::PrivateBase => {
                let subgroup = self.subgroup_id().zero_extend();
                self.scratch() + self.layout.private as u64 + subgroup * self.old.frame.private_bytes
            }
            Op::Ballot if !arg(0).ty().vector => arg(0).select(mask_bits(self.active), 0),
            Op::Ballot => mask_bits(self.wide(inst.args[0]) & self.active),
            Op::LaneBit if arg(0).ty().vector => (arg(0) >> self.lane_ids() & 1).ne(0),
            Op::LaneBit => machine(MachineOp::BitsToMask, arg(0), Type::MASK),
            Op::SetInactive => self.active.select(self.wide(inst.args[0]), self.wide(inst.args[1])),
            Op::Shuffle => self.shuffle(arg(0), arg(1)),
            Op::Machine(MachineOp::Permute(permutation)) if !result().vector => {
                self.in_lane(inst.args[0], permutation.source(0))
            }
            op => {
                let convert = |&arg: &Value| if result().vector { self.wide(arg) } else { self.in_lane(arg, 0) };
                builder.op(op, &inst.args.iter().map(convert).collect::<Vals>(), result())
            }
        };
        [value].into_iter().collect()
    }

    fn subgroup_id(&self) -> Val<'b> {
        match self.old.frame.subgroups {
            1 => self.builder.u32(0),
            _ => self.builder.op(Op::SubgroupId, &[], Type::I32),
        }
    }
}
