//! Transformations that only hot routines get.

use crate::{
    ir::{Address, AtomicOp, BinaryOp, Builder, Function, LANES, Memory, Type, passes},
    jit::{Compiler, Tier},
    pool::Scratch,
    settings::Settings,
};

/// Gives the first byte of the scratch memory.
fn run(function: Function, words: &mut [u32]) -> u8 {
    let code = Compiler::new(Settings::default()).compile("test", function, Tier::Hot).unwrap();
    let mut scratch = Scratch::default();
    scratch.reserve(1 << 16).fill(0xa5);
    // SAFETY: each test's routine stays within its words.
    unsafe { code.run(words.as_mut_ptr().cast(), &mut scratch) };
    scratch.reserve(1)[0]
}

#[test]
fn tallied_additions_all_arrive() {
    // More counters than the tally has entries, so that they displace each other.
    const COUNTERS: u32 = 3001;
    const ADDITIONS: u32 = 2000 * LANES as u32;
    let builder = Builder::new();
    builder.with_frame(|frame| frame.runs_long = true);
    builder.repeat(builder.u32(0), builder.u32(ADDITIONS), LANES as u32, |first| {
        let number = first + builder.lane_id();
        let counter = Address::new(builder.context(), Memory::Shared).plus(number * number % COUNTERS * 4);
        counter.atomic(AtomicOp::Update(BinaryOp::Add), &[number - 9000]);
    });
    let (mut counters, mut expected) = (vec![7; COUNTERS as usize], vec![7u32; COUNTERS as usize]);
    for number in 0..ADDITIONS {
        let counter = &mut expected[(number * number % COUNTERS) as usize];
        *counter = counter.wrapping_add(number.wrapping_sub(9000));
    }
    run(builder.finish(), &mut counters);
    assert_eq!(counters, expected);
}

#[test]
fn a_routine_refuses_what_it_was_not_made_for() {
    let specialised_for_five = || {
        let builder = Builder::new();
        Address::new(builder.context(), Memory::Owned).at(4).store(builder.u32(1));
        let is_five = Address::new(builder.context(), Memory::Constant).load(Type::I32).eq(5);
        assert!(builder.is_known_on_entry(is_five));
        let condition = is_five.value;
        passes::check_on_entry(builder.finish(), &[condition])
    };
    for (mut words, ran) in [([5, 0], 1), ([6, 0], 0)] {
        assert_eq!((run(specialised_for_five(), &mut words), words[1]), (ran, ran.into()));
    }
}

#[test]
fn a_load_that_may_not_happen_is_not_known_on_entry() {
    let builder = Builder::new();
    let words = Address::new(builder.context(), Memory::Constant);
    assert!(!builder.is_known_on_entry(words.plus(builder.lane_id() * 4).load(Type::I32)));
    builder.when(words.load(Type::I32).ne(0), || {
        let pointer = words.at(8).load(Type::I64);
        assert!(!builder.is_known_on_entry(Address::new(pointer, Memory::Constant).load(Type::I32)));
    });
}
