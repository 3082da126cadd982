//! How a shader's image instructions reach code that suits their descriptors.
//!
//! At first each one calls [`run_shared`], which notes the keys that it meets and runs a routine that the whole device
//! shares. When the shader is specialised, the code for those keys goes inline, and the call is left for any others.

#[cfg(test)]
mod tests;

use crate::{
    Error, Result,
    ir::{Address, Builder, Hint, LANES, Memory, Row, Type, Val, Value},
    jit::{Code, Compiler, Tier},
    pool::Scratch,
    resource::{DescriptorWords, ImageKey, SamplerKey},
    routine::image::{self, Action, ImageArgs, ImageOp, Operands, Plan, Request, Vals},
};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use std::{
    array,
    cell::RefCell,
    mem::offset_of,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// The pairs of keys that a site remembers.
const MAX_KEYS: usize = 16;
/// The plans that a site puts inline. Several keys may have the same plan.
const MAX_PLANS: usize = 4;

/// The key words of the image and of the sampler.
type Keys = [u32; 2];
type Routine = Arc<OnceLock<Result<Code>>>;

/// A device's shared routines. A clone has the same ones.
#[derive(Clone)]
pub struct ImageRoutines(Arc<Cache>);

struct Cache {
    compiler: Arc<Compiler>,
    routines: Mutex<FxHashMap<(ImageOp, Option<Plan>), Routine>>,
}

/// The context of a shared routine. All the lanes that it serves have the same descriptors.
#[repr(C)]
struct Call {
    results: [Row; 4],
    descriptors: [DescriptorWords; 2],
    words: *const Row,
    lanes: u32,
}

impl ImageRoutines {
    pub fn new(compiler: Arc<Compiler>) -> ImageRoutines {
        ImageRoutines(Arc::new(Cache { compiler, routines: Mutex::default() }))
    }

    /// The routine has been compiled, or has failed to. Only those who want the same one wait for that.
    fn get(&self, op: &ImageOp, plan: Option<Plan>) -> Routine {
        let routine = self.0.routines.lock().entry((*op, plan)).or_default().clone();
        routine.get_or_init(|| {
            let name = format!("{:?} of {:?}", op.action, op.dim);
            let builder = Builder::new();
            emit_shared(&builder, op, plan.as_ref());
            self.0.compiler.compile(&name, builder.finish(), Tier::Quick)
        });
        routine
    }
}

fn emit_shared(builder: &Builder, op: &ImageOp, plan: Option<&Plan>) {
    let call = Address::new(builder.context(), Memory::Constant);
    let descriptor = |which: usize| {
        let start = call.at(offset_of!(Call, descriptors) + which * size_of::<DescriptorWords>());
        array::from_fn(|word| start.at(4 * word).load(Type::I32))
    };
    let rows = |base, memory| Address::new(base, memory).plus(builder.lane_id() * 4).valid_in_all_lanes();
    let words = rows(call.at(offset_of!(Call, words)).load(Type::I64), Memory::Constant);
    let operands = Operands::read(op, descriptor(0), descriptor(1), |at, ty| words.at(at * size_of::<Row>()).load(ty));
    builder.when(call.at(offset_of!(Call, lanes)).load(Type::I32).lane_bit(), || {
        let results = rows(builder.context(), Memory::Owned).at(offset_of!(Call, results));
        for (at, word) in image::generate(op, plan, &operands).into_iter().enumerate() {
            results.at(at * size_of::<Row>()).store(word);
        }
    });
}

/// How a compilation reaches images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Calls,
    /// Inline code for the keys that each instruction has met, behind a check.
    Checked,
    /// Likewise, but the checks that can be made on entry are left to the caller.
    Assumed,
}

/// The image instructions of a shader, and what they have met.
pub struct ImageSites {
    common: Arc<Common>,
    sites: Mutex<Vec<Arc<Site>>>,
}

struct Common {
    routines: ImageRoutines,
    keys: AtomicU64,
    calls: AtomicU64,
    error: OnceLock<Error>,
}

struct Site {
    op: ImageOp,
    common: Arc<Common>,
    /// Filled in order, and read without a lock.
    met: [OnceLock<Met>; MAX_KEYS],
}

struct Met {
    keys: Keys,
    plan: Option<Plan>,
    routine: Routine,
    /// Whether specialising puts it inline.
    is_inlined: bool,
}

impl ImageSites {
    pub fn new(routines: &ImageRoutines) -> ImageSites {
        let common = Common {
            routines: routines.clone(),
            keys: AtomicU64::new(0),
            calls: AtomicU64::new(0),
            error: OnceLock::new(),
        };
        ImageSites { common: Arc::new(common), sites: Mutex::default() }
    }

    /// For one compilation. Each must emit the same instructions in the same order.
    pub fn emitter(&self, form: Form) -> ImageEmitter<'_> {
        ImageEmitter { sites: self, form, next: 0, assumptions: Vec::new() }
    }

    /// How many keys have been met that specialising puts inline.
    pub fn keys(&self) -> u64 {
        self.common.keys.load(Relaxed)
    }

    /// How many calls have been made for those keys.
    pub fn calls(&self) -> u64 {
        self.common.calls.load(Relaxed)
    }

    /// The first failure inside a call. Such a call gives zeros.
    pub fn error(&self) -> Option<Error> {
        self.common.error.get().cloned()
    }

    fn site(&self, index: usize, op: &ImageOp) -> Arc<Site> {
        let mut sites = self.sites.lock();
        if sites.get(index).is_none_or(|site| site.op != *op) {
            sites.truncate(index);
            sites.push(Arc::new(Site { op: *op, common: self.common.clone(), met: Default::default() }));
        }
        sites[index.min(sites.len() - 1)].clone()
    }
}

pub struct ImageEmitter<'s> {
    sites: &'s ImageSites,
    form: Form,
    next: usize,
    /// The conditions without which the code must not run.
    pub assumptions: Vec<Value>,
}

impl ImageEmitter<'_> {
    pub fn emit<'b>(&mut self, builder: &'b Builder, op: &ImageOp, args: &ImageArgs<'b>) -> Vals<'b> {
        let request = Request::new(op, args);
        if let Some(answer) = image::query(&request) {
            return answer;
        }
        let site = self.sites.site(self.next, &request.op);
        self.next += 1;
        let plans = if self.form == Form::Calls { Vec::new() } else { site.inline_plans() };
        if let ([plan], Form::Assumed) = (&plans[..], self.form)
            && let matches = site.has_plan(&request, plan)
            && builder.is_known_on_entry(matches)
        {
            self.assumptions.push(matches.value);
            return request.results(image::generate(&request.op, plan.as_ref(), &request.operands()));
        }
        request.results(dispatch(builder, &site, &request, &plans))
    }
}

/// Tries the plans in turn, and then calls.
fn dispatch<'b>(builder: &'b Builder, site: &Arc<Site>, request: &Request<'b>, plans: &[Option<Plan>]) -> Vals<'b> {
    let Request { op, image, sampler, words } = request;
    let Some((plan, others)) = plans.split_first() else {
        let args = [image.as_slice(), if op.action.has_sampler() { sampler } else { &[] }, words].concat();
        return builder.call(
            run_shared,
            builder.keep(site.clone()),
            &args,
            op.result_types(),
            op.action == Action::Write,
        );
    };
    let matches = site.has_plan(request, plan);
    // Where a call should never be needed, the last plan takes all the lanes or none, which spares its loads a mask.
    let is_last = others.is_empty() && site.met().count() < MAX_KEYS && site.met().all(|met| met.is_inlined);
    let (matches, hint) = if is_last { (matches.all(), Hint::Likely) } else { (matches, Hint::None) };
    builder.branch(
        matches,
        hint,
        || image::generate(op, plan.as_ref(), &request.operands()),
        || dispatch(builder, site, request, others),
    )
}

impl Site {
    fn met(&self) -> impl Iterator<Item = &Met> {
        self.met.iter().map_while(OnceLock::get)
    }

    /// Whether the request's descriptors have keys that were met with this plan.
    fn has_plan<'b>(&self, Request { image, sampler, .. }: &Request<'b>, plan: &Option<Plan>) -> Val<'b> {
        let has_keys = |met: &Met| image[ImageKey::WORD].eq(met.keys[0]) & sampler[SamplerKey::WORD].eq(met.keys[1]);
        self.met().filter(|met| met.plan == *plan).map(has_keys).fold(image[0].builder.bool(false), |a, b| a | b)
    }

    /// The first few that it met.
    fn inline_plans(&self) -> Vec<Option<Plan>> {
        let mut plans = Vec::new();
        for met in self.met() {
            if plans.len() < MAX_PLANS && !plans.contains(&met.plan) {
                plans.push(met.plan);
            }
        }
        plans
    }

    fn meet(&self, keys: Keys) -> Met {
        let plan = Plan::new(&self.op, keys[0], keys[1]);
        let plans = self.inline_plans();
        let is_inlined = plans.len() < MAX_PLANS || plans.contains(&plan);
        Met { keys, plan, routine: self.common.routines.get(&self.op, plan), is_inlined }
    }

    /// # Safety
    /// The descriptors are valid, and the words are those of a request for this site's instruction.
    unsafe fn run(&self, call: &mut Call) -> Result<()> {
        thread_local! {
            /// The worker's own is in use by the caller.
            static SCRATCH: RefCell<Scratch> = RefCell::default();
        }
        let keys = [call.descriptors[0][ImageKey::WORD], call.descriptors[1][SamplerKey::WORD]];
        let mut is_new = false;
        let mut meet = || {
            is_new = true;
            self.meet(keys)
        };
        let remembered = self.met.iter().map(|slot| slot.get_or_init(&mut meet)).find(|met| met.keys == keys);
        if remembered.is_some_and(|met| met.is_inlined) {
            self.common.calls.fetch_add(1, Relaxed);
            if is_new {
                self.common.keys.fetch_add(1, Relaxed);
            }
        }
        let looked_up;
        let routine = match remembered {
            Some(met) => &met.routine,
            None => {
                looked_up = self.common.routines.get(&self.op, Plan::new(&self.op, keys[0], keys[1]));
                &looked_up
            }
        };
        let code = routine.wait().as_ref().map_err(Clone::clone)?;
        // SAFETY: the routine was made for this instruction and these keys, and the caller vouches for the rest.
        SCRATCH.with_borrow_mut(|scratch| unsafe { code.run(std::ptr::from_mut(call).cast(), scratch) });
        Ok(())
    }
}

/// Runs a shared routine for each distinct pair of descriptors among the active lanes.
///
/// # Safety
/// Only for the call that `dispatch` emits.
unsafe extern "C" fn run_shared(site: u64, rows: *mut Row, mut active: u32) {
    // SAFETY: the calling routine keeps the site alive.
    let site = unsafe { &*(site as *const Site) };
    let count = if site.op.action.has_sampler() { 8 } else { 4 };
    // SAFETY: the descriptors' words are the first arguments.
    let descriptors = unsafe { std::slice::from_raw_parts(rows, count) };
    let mut call =
        Call { results: [[0; LANES]; 4], descriptors: [[0; 4]; 2], words: rows.wrapping_add(count), lanes: 0 };
    while active != 0 {
        let first = active.trailing_zeros() as usize;
        let mut differences = [0; LANES];
        for (word, row) in call.descriptors.as_flattened_mut().iter_mut().zip(descriptors) {
            *word = row[first];
            differences = array::from_fn(|lane| differences[lane] | (row[lane] ^ *word));
        }
        call.lanes = active & (0..LANES).map(|lane| u32::from(differences[lane] == 0) << lane).sum::<u32>();
        active &= !call.lanes;
        // SAFETY: the application vouches for the descriptors of active lanes.
        let outcome = catch_unwind(AssertUnwindSafe(|| unsafe { site.run(&mut call) }));
        if let Err(error) = outcome.unwrap_or_else(|_| Err(Error::Internal(format!("no code for {:?}", site.op)))) {
            site.common.error.get_or_init(|| error);
        }
    }
    // SAFETY: there are no more results than the four words of the image's descriptor.
    unsafe { rows.copy_from_nonoverlapping(call.results.as_ptr(), site.op.result_types().len()) };
}
