//! Inputs, outputs and built-ins.

use super::decoration::Decorated;
use super::limits::MAX_LOCATIONS;
use super::module::{Id, invalid, unsupported};
use super::number::{Kind, Number, join_words, split_words};
use super::storage::Keeping;
use super::translator::Translator;
use super::types::{Form, Sequence};
use super::{
    Interface, Interpolation, InterpolationMode, InterpolationPoint, MAX_DISTANCES, Outputs, Slot, supplied_builtin,
};
use crate::Result;
use crate::ir::{LANES, Type, Val};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel};

/// Where one leaf of an input or output comes from or goes to.
#[derive(Clone, Copy)]
pub(super) struct Port {
    number: Number,
    route: Route,
}

#[derive(Clone, Copy)]
enum Route {
    Slot(Slot, Interpolation<'static>),
    /// With the component, and how many there are.
    Builtin(BuiltIn, u32, u32),
}

/// What a variable or a member inherits from the decorations around it.
#[derive(Clone, Copy, Default)]
struct Qualifiers {
    component: u32,
    index: u32,
    interpolation: Interpolation<'static>,
}

fn insert<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// The slots of a leaf that starts in `first`.
fn slots(first: Slot, number: Number) -> impl Iterator<Item = Slot> {
    (0..number.bits.div_ceil(32)).map(move |word| Slot { component: first.component + word, ..first })
}

/// The type and the most components of each built-in output.
fn output_builtin(builtin: BuiltIn) -> Option<(Type, u32)> {
    use BuiltIn::*;
    Some(match builtin {
        Position => (Type::F32, 4),
        PointSize | FragDepth => (Type::F32, 1),
        ClipDistance | CullDistance => (Type::F32, MAX_DISTANCES),
        SampleMask | Layer | ViewportIndex | FragStencilRefEXT => (Type::I32, 1),
        _ => return None,
    })
}

impl<'b> Translator<'_, 'b> {
    pub fn ports(&mut self, variable: Id, ty: Id, is_input: bool) -> Result<Vec<Port>> {
        self.program.ty(ty)?.value_leaves()?;
        let mut ports = Vec::new();
        self.decorated_ports(ty, self.program.decorations.of(variable), Qualifiers::default(), &mut 0, &mut ports)?;
        for port in &ports {
            match port.route {
                Route::Slot(_, how) => {
                    self.facts.sample_rate |= is_input && matches!(how.at, InterpolationPoint::OwnSample)
                }
                Route::Builtin(BuiltIn::SampleId | BuiltIn::SamplePosition, ..) => self.facts.sample_rate = true,
                Route::Builtin(builtin, _, count) if !is_input => match output_builtin(builtin) {
                    Some((ty, most)) if ty == port.number.carrier() && count <= most => {}
                    _ => return unsupported(format_args!("the output {builtin:?}, with this type or length")),
                },
                Route::Builtin(..) => {}
            }
        }
        self.facts.sample_rate &= self.program.model == ExecutionModel::Fragment;
        Ok(ports)
    }

    fn decorated_ports(
        &self,
        ty: Id,
        decorated: Decorated,
        mut qualifiers: Qualifiers,
        location: &mut u32,
        ports: &mut Vec<Port>,
    ) -> Result<()> {
        if let Some(word) = decorated.get(Decoration::BuiltIn) {
            let Some(builtin) = BuiltIn::from_u32(word) else {
                return invalid(format_args!("unknown built-in {word}"));
            };
            let count = self.program.ty(ty)?.leaves;
            let port = |(number, component)| Port { number, route: Route::Builtin(builtin, component, count) };
            ports.extend(self.program.leaf_numbers(ty)?.into_iter().zip(0..).map(port));
            return Ok(());
        }
        *location = decorated.get(Decoration::Location).unwrap_or(*location);
        qualifiers.component = decorated.get(Decoration::Component).unwrap_or(0);
        qualifiers.index = decorated.get(Decoration::Index).unwrap_or(qualifiers.index);
        if qualifiers.component > 3 || qualifiers.index > 1 {
            return invalid("its Component or Index is out of range");
        }
        let Interpolation { mode, at } = &mut qualifiers.interpolation;
        if decorated.has(Decoration::Flat) {
            *mode = InterpolationMode::Flat;
        } else if decorated.has(Decoration::NoPerspective) {
            *mode = InterpolationMode::Linear;
        }
        if decorated.has(Decoration::Sample) {
            *at = InterpolationPoint::OwnSample;
        } else if decorated.has(Decoration::Centroid) {
            *at = InterpolationPoint::Centroid;
        }
        self.push_ports(ty, qualifiers, location, ports)
    }

    fn push_ports(&self, ty: Id, qualifiers: Qualifiers, location: &mut u32, ports: &mut Vec<Port>) -> Result<()> {
        let info = self.program.ty(ty)?;
        match (&info.form, info.number) {
            _ if info.leaves == 0 => Ok(()),
            (&Form::Sequence { kind: Sequence::Matrix | Sequence::Array, element, length }, _) => {
                (0..length).try_for_each(|_| self.push_ports(element, qualifiers, location, ports))
            }
            (Form::Struct(members), _) => members.iter().enumerate().try_for_each(|(index, member)| {
                self.decorated_ports(
                    member.ty,
                    self.program.decorations.of_member(ty, index),
                    qualifiers,
                    location,
                    ports,
                )
            }),
            (Form::Pointer { .. }, _) if info.leaves == 1 => push_vector(Number::U64, 1, qualifiers, location, ports),
            (_, Some(number)) => push_vector(number, info.leaves, qualifiers, location, ports),
            _ => invalid(format_args!("the type %{ty} cannot pass between stages")),
        }
    }

    /// `point` overrides where it is interpolated.
    pub fn read_port(&mut self, port: &Port, point: Option<InterpolationPoint<'b>>) -> Result<Val<'b>> {
        let (number, carrier) = (port.number, port.number.carrier());
        match port.route {
            Route::Builtin(builtin, component, _) => {
                let value = self.builtin(builtin, component)?;
                match value.ty() {
                    ty if ty == carrier => Ok(number.normalise(value)),
                    Type::I32 if carrier == Type::I64 => Ok(value.zero_extend()),
                    _ => invalid(format_args!("the built-in {builtin:?} has the wrong type")),
                }
            }
            Route::Slot(first, Interpolation { mode, at }) => {
                let mode = if carrier == Type::F32 { mode } else { InterpolationMode::Flat };
                for slot in slots(first, number) {
                    insert(&mut self.facts.inputs, slot);
                    if mode == InterpolationMode::Flat {
                        insert(&mut self.facts.flat_inputs, slot);
                    }
                }
                let how = Interpolation { mode, at: point.unwrap_or(at) };
                let mut read =
                    |word, ty| self.environment.input(Slot { component: first.component + word, ..first }, ty, how);
                Ok(number.normalise(match carrier {
                    Type::F32 => read(0, Type::F32),
                    _ => join_words(carrier, |word| read(word, Type::I32)),
                }))
            }
        }
    }

    /// A component of a built-in that the environment supplies.
    pub fn supplied(&mut self, builtin: BuiltIn, component: u32) -> Val<'b> {
        insert(&mut self.facts.builtin_inputs, builtin);
        self.note_distances(builtin, component + 1);
        self.environment.builtin(builtin, component)
    }

    pub fn is_helper(&mut self) -> Val<'b> {
        match self.program.model {
            ExecutionModel::Fragment => self.supplied(BuiltIn::HelperInvocation, 0) | self.discarded.get(),
            _ => self.builder.bool(false),
        }
    }

    fn builtin(&mut self, builtin: BuiltIn, component: u32) -> Result<Val<'b>> {
        use BuiltIn::*;
        let (builder, size) = (self.builder, self.program.workgroup_size.get(component as usize).copied());
        let lane_mask = |bits: fn(Val<'b>) -> Val<'b>| match component {
            0 => bits(1 << builder.lane_id()) & ((1 << LANES) - 1),
            _ => builder.u32(0),
        };
        Ok(match (builtin, size) {
            (GlobalInvocationId, Some(size)) if self.program.model == ExecutionModel::GLCompute => {
                self.supplied(WorkgroupId, component) * size + self.supplied(LocalInvocationId, component)
            }
            (WorkgroupSize, Some(size)) => builder.u32(size),
            (NumSubgroups, _) => builder.u32(self.program.invocations().div_ceil(LANES as u32)),
            (SubgroupSize, _) => builder.u32(LANES as u32),
            (SubgroupLocalInvocationId, _) => builder.lane_id(),
            (SubgroupEqMask, _) => lane_mask(|bit| bit),
            (SubgroupGeMask, _) => lane_mask(|bit| -bit),
            (SubgroupGtMask, _) => lane_mask(|bit| -(bit << 1)),
            (SubgroupLeMask, _) => lane_mask(|bit| (bit << 1) - 1),
            (SubgroupLtMask, _) => lane_mask(|bit| bit - 1),
            (DeviceIndex, _) => builder.u32(0),
            (ViewIndex, _) if self.program.view_is_device => builder.u32(0),
            (HelperInvocation, _) => self.is_helper(),
            _ => match supplied_builtin(builtin) {
                Some((_, count)) if component < count && is_input_of(self.program.model, builtin) => {
                    self.supplied(builtin, component)
                }
                _ => {
                    let model = self.program.model;
                    return unsupported(format_args!(
                        "component {component} of the input {builtin:?} in a {model:?} shader"
                    ));
                }
            },
        })
    }

    fn note_distances(&mut self, builtin: BuiltIn, count: u32) {
        let Interface { clip_distances, cull_distances, .. } = &mut self.facts;
        match builtin {
            BuiltIn::ClipDistance => *clip_distances = count.max(*clip_distances),
            BuiltIn::CullDistance => *cull_distances = count.max(*cull_distances),
            _ => {}
        }
    }

    pub fn note_written(&mut self, port: &Port) {
        match port.route {
            Route::Slot(first, _) => slots(first, port.number).for_each(|slot| insert(&mut self.facts.outputs, slot)),
            Route::Builtin(builtin, _, count) => {
                insert(&mut self.facts.builtin_outputs, builtin);
                self.note_distances(builtin, count);
            }
        }
    }

    /// The final values of what the trial found to be written.
    pub fn outputs(&self, interface: &Interface) -> Outputs<'b> {
        let mut outputs = Outputs { slots: Vec::new(), builtins: Vec::new(), discarded: self.discarded.get() };
        for storage in self.storages.values() {
            let Keeping::Output(ports, variables) = &storage.keeping else { continue };
            for (&Port { number, route }, variable) in ports.iter().zip(variables) {
                match route {
                    Route::Builtin(builtin, component, _) if interface.writes(builtin) => {
                        outputs.builtins.push((builtin, component, variable.get()));
                    }
                    Route::Slot(first, _) if interface.outputs.binary_search(&first).is_ok() => {
                        let value = if number.signed { number.sign_extend(variable.get()) } else { variable.get() };
                        match value.ty() {
                            Type::F32 => outputs.slots.push((first, value)),
                            _ => outputs.slots.extend(slots(first, number).zip(split_words(value))),
                        }
                    }
                    _ => {}
                }
            }
        }
        outputs.slots.sort_by_key(|&(slot, _)| slot);
        outputs
    }
}

fn is_input_of(model: ExecutionModel, builtin: BuiltIn) -> bool {
    use BuiltIn::*;
    match builtin {
        ViewIndex => model != ExecutionModel::GLCompute,
        VertexIndex | InstanceIndex | BaseVertex | BaseInstance | DrawIndex => model == ExecutionModel::Vertex,
        WorkgroupId | NumWorkgroups | LocalInvocationId | LocalInvocationIndex | SubgroupId => {
            model == ExecutionModel::GLCompute
        }
        _ => model == ExecutionModel::Fragment,
    }
}

fn push_vector(
    number: Number,
    length: u32,
    qualifiers: Qualifiers,
    location: &mut u32,
    ports: &mut Vec<Port>,
) -> Result<()> {
    let Qualifiers { component, index, interpolation } = qualifiers;
    let words = number.bits.div_ceil(32);
    let end = location.saturating_add((component + length * words).div_ceil(4));
    if end > MAX_LOCATIONS {
        return unsupported(format_args!("a location of {MAX_LOCATIONS} or more"));
    }
    if component % words != 0 || number.kind == Kind::Bool {
        return invalid("its type does not suit its location and component");
    }
    ports.extend((0..length).map(|at| component + at * words).map(|word| {
        let slot = Slot { location: *location + word / 4, component: word % 4, index };
        Port { number, route: Route::Slot(slot, interpolation) }
    }));
    *location = end;
    Ok(())
}
