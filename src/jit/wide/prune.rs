//! Removes what nothing uses. The selector relies on this: it emits every form of a value that a user might want.

use super::machine::{Effect, Exit, Function, Reg};

#[derive(Clone, Copy)]
enum Definition {
    None,
    Inst(u32, u32),
    Param(u32, u32),
}

pub fn prune(function: &mut Function) {
    let mut definitions = vec![Definition::None; function.regs.len()];
    let mut work = Vec::new();
    for (id, block) in (0..).zip(&function.blocks) {
        for (index, param) in (0..).zip(&block.params) {
            definitions[param.index()] = Definition::Param(id, index);
        }
        for (index, inst) in (0..).zip(&block.insts) {
            if let Some(result) = inst.result {
                definitions[result.index()] = Definition::Inst(id, index);
            }
            if inst.effect == Effect::Write {
                work.push(Definition::Inst(id, index));
            }
        }
        if let Exit::Branch(..) = block.exit {
            work.push(Definition::Inst(id, block.insts.len() as u32 - 1));
        }
    }

    let mut used = vec![false; function.regs.len()];
    let mut kept: Vec<_> = function.blocks.iter().map(|block| vec![false; block.insts.len()]).collect();
    while let Some(definition) = work.pop() {
        let mut require = |reg: Reg| {
            if !std::mem::replace(&mut used[reg.index()], true) {
                work.push(definitions[reg.index()]);
            }
        };
        match definition {
            Definition::None => {}
            Definition::Param(id, index) => {
                for &from in &function.blocks[id as usize].predecessors {
                    require(function.blocks[from].exit.args()[index as usize]);
                }
            }
            Definition::Inst(id, index) => {
                let insts = &function.blocks[id as usize].insts;
                for at in (0..=index as usize).rev().take_while(|&at| at == index as usize || insts[at].glued) {
                    kept[id as usize][at] = true;
                    insts[at].for_each_use(&mut require);
                }
            }
        }
    }

    for (id, kept) in kept.iter().enumerate() {
        let mut kept = kept.iter();
        function.blocks[id].insts.retain(|_| kept.next() == Some(&true));
        if let Exit::Jump(target, args) = &function.blocks[id].exit {
            let pairs = args.iter().zip(&function.blocks[*target].params);
            let args = pairs.filter(|(_, param)| used[param.index()]).map(|(&arg, _)| arg).collect();
            function.blocks[id].exit = Exit::Jump(*target, args);
        }
    }
    for block in &mut function.blocks[1..] {
        block.params.retain(|param| used[param.index()]);
    }
}
