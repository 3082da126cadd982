//! What must give an error.

use super::assembler::Assembler;
use crate::{
    ir::*,
    jit::{Compiler, Tier},
    lanes::{Terminator, verify},
    settings::Settings,
};
use std::io::Write;

/// A diamond whose first arm defines the value that is given with it. Code goes on in the join, block 3.
fn diamond() -> (Assembler, Value) {
    let mut assembler = Assembler::new();
    let condition = assembler.input(0, Type::BOOL);
    let [then, otherwise, join] = [(); 3].map(|()| assembler.new_block(&[], 0, false));
    assembler.program.blocks[0].terminator = Terminator::Branch { condition, then, otherwise };
    [then, otherwise].into_iter().for_each(|arm| assembler.jump(arm, join, &[]));
    assembler.block = then;
    let value = assembler.input(1, Type::I32);
    assembler.block = join;
    (assembler, value)
}

#[test]
fn the_verifier_names_each_fault() {
    type Damage = fn(&mut Assembler, Value);
    let faults: [(&str, Damage); 6] = [
        ("dominates its use in block 3", |assembler, value| assembler.output(value)),
        ("cannot take", |assembler, _| _ = assembler.with_constant(BinaryOp::FAdd, assembler.context, 1)),
        ("is defined again", |assembler, _| {
            assembler.program.blocks[0].insts[1].results = Results::one(assembler.context)
        }),
        ("must end with arguments", |assembler, value| assembler.jump(1, 3, &[value])),
        ("is a branch's target", |assembler, _| assembler.jump(1, 2, &[])),
        ("follows none of its predecessors", |assembler, _| _ = assembler.new_block(&[], 0, false)),
    ];
    assert_eq!(verify(&diamond().0.program), Ok(()));
    for (message, damage) in faults {
        let (mut assembler, value) = diamond();
        damage(&mut assembler, value);
        let error = verify(&assembler.program).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

/// Makes `mprotect` fail for executable pages, in this thread alone, as a security policy would.
fn deny_executable_memory() -> bool {
    use libc::*;
    let step = |code: u32, k: u32, skip: u8| sock_filter { code: code as u16, jt: 0, jf: skip, k };
    let protection = std::mem::offset_of!(seccomp_data, args) + 2 * size_of::<u64>();
    let mut steps = [
        step(BPF_LD | BPF_W | BPF_ABS, std::mem::offset_of!(seccomp_data, nr) as u32, 0),
        step(BPF_JMP | BPF_JEQ, SYS_mprotect as u32, 3),
        step(BPF_LD | BPF_W | BPF_ABS, protection as u32, 0),
        step(BPF_JMP | BPF_JSET, PROT_EXEC as u32, 1),
        step(BPF_RET, SECCOMP_RET_ERRNO | EACCES as u32, 0),
        step(BPF_RET, SECCOMP_RET_ALLOW, 0),
    ];
    let filter = sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: the filter outlives the call, and only takes a right away from this thread.
    unsafe {
        prctl(PR_SET_NO_NEW_PRIVS, 1u64, 0u64, 0u64, 0u64) == 0
            && prctl(PR_SET_SECCOMP, u64::from(SECCOMP_MODE_FILTER), &raw const filter) == 0
    }
}

#[test]
fn denied_executable_memory_is_an_error() {
    let compile = || Compiler::new(Settings::default()).compile("empty", Builder::new().finish(), Tier::Quick).err();
    assert_eq!(compile(), None);
    match std::thread::spawn(move || deny_executable_memory().then(compile)).join().unwrap() {
        Some(error) => assert!(error.unwrap().to_string().contains("denies executable memory")),
        None => writeln!(std::io::stderr(), "DID NOT RUN: denying executable memory needs seccomp").unwrap(),
    }
}
