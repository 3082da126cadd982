//! What the passes need to know of an x86 instruction, read at compile time from the name of its iced-x86 `Code`.

use iced_x86::{Code, OpKind, Register};

/// How much of a register an operand names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Byte,
    Word,
    Dword,
    Qword,
    Xmm,
    Ymm,
    Zmm,
    Mask,
}

impl View {
    /// `number` counts within the register's class.
    pub fn register(self, number: u32) -> Register {
        let first = match self {
            View::Byte if number < 4 => Register::AL,
            // The high-byte registers come between.
            View::Byte => Register::AH,
            View::Word => Register::AX,
            View::Dword => Register::EAX,
            View::Qword => Register::RAX,
            View::Xmm => Register::XMM0,
            View::Ymm => Register::YMM0,
            View::Zmm => Register::ZMM0,
            View::Mask => Register::K0,
        };
        first + number
    }
}

/// The freedom and the constraints that the allocator has with the arguments.
#[derive(Clone, Copy)]
pub enum Form {
    Plain,
    /// The first two arguments may swap.
    Commutative,
    /// The result overwrites the first argument.
    Tied,
    TiedCommutative,
    /// `[a, b, c]` for `a * b + c`, with the opcodes of the orders 132, 213 and 231.
    Fused(&'static [Opcode; 3]),
    /// With the `lock` prefix.
    Locked,
    /// `[function, arguments...]`, in the System V convention.
    Call,
}

pub struct Opcode {
    pub code: Code,
    pub views: [View; 4],
    /// The operand that may be in memory.
    pub memory: Option<usize>,
    /// The size of the element that a memory operand may repeat, or zero.
    pub broadcast: usize,
    pub immediate: OpKind,
    pub form: Form,
}

impl Opcode {
    /// `name` is like `EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er`: an encoding, a mnemonic, then the operands.
    pub const fn new(code: Code, name: &str, form: Form) -> Opcode {
        let mut opcode =
            Opcode { code, views: [View::Qword; 4], memory: None, broadcast: 0, immediate: OpKind::Immediate8, form };
        let (mut rest, mut operand) = (name.as_bytes(), 0);
        while !rest.is_empty() {
            let mut length = 0;
            while length < rest.len() && rest[length] != b'_' {
                length += 1;
            }
            let (word, tail) = rest.split_at(length);
            rest = if let [_, tail @ ..] = tail { tail } else { tail };
            let (view, memory) = match word {
                [b'x', b'm', b'm', size @ ..] => (View::Xmm, !size.is_empty()),
                [b'y', b'm', b'm', size @ ..] => (View::Ymm, !size.is_empty()),
                [b'z', b'm', b'm', size @ ..] => (View::Zmm, !size.is_empty()),
                b"kr" => (View::Mask, false),
                b"km16" => (View::Mask, true),
                b"r8" | b"rm8" => (View::Byte, word[1] == b'm'),
                b"r16" | b"rm16" => (View::Word, word[1] == b'm'),
                b"r32" | b"rm32" => (View::Dword, word[1] == b'm'),
                b"r64" | b"rm64" => (View::Qword, word[1] == b'm'),
                b"r32m8" | b"r32m16" => (View::Dword, true),
                // Only memory, which the selector names itself.
                [b'm', ..] => (View::Qword, false),
                b"imm32" => {
                    let wide = matches!(opcode.views[0], View::Qword);
                    opcode.immediate = if wide { OpKind::Immediate32to64 } else { OpKind::Immediate32 };
                    continue;
                }
                _ => continue,
            };
            opcode.views[operand] = view;
            if memory {
                opcode.memory = Some(operand);
            }
            match word {
                [.., b'b', b'3', b'2'] => opcode.broadcast = 4,
                [.., b'b', b'6', b'4'] => opcode.broadcast = 8,
                _ => {}
            }
            operand += 1;
        }
        opcode
    }
}

/// One operation for AVX2 and for AVX-512. Unless its name says otherwise, it fills the widest register.
pub struct ByIsa(pub [Opcode; 2]);

/// One operation for 32 and for 64 bits.
pub struct ByWidth(pub [Opcode; 2]);

impl ByWidth {
    pub fn of(&'static self, wide: bool) -> &'static Opcode {
        &self.0[usize::from(wide)]
    }
}

/// A state of the flags. Each is next to its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Equal,
    NotEqual,
    Below,
    AboveOrEqual,
    BelowOrEqual,
    Above,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

impl Condition {
    pub fn negated(self) -> Condition {
        use Condition::*;
        [NotEqual, Equal, AboveOrEqual, Below, Above, BelowOrEqual, GreaterOrEqual, Less, Greater, LessOrEqual]
            [self as usize]
    }

    /// The same relation, with the compared values exchanged.
    pub fn swapped(self) -> Condition {
        use Condition::*;
        [Equal, NotEqual, Above, BelowOrEqual, AboveOrEqual, Below, Greater, LessOrEqual, GreaterOrEqual, Less]
            [self as usize]
    }
}

/// The instructions that test one [`Condition`].
pub struct Conditional {
    pub short_jump: Code,
    pub near_jump: Code,
    pub set: Opcode,
    pub select: ByWidth,
}
