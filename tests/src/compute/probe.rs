//! Shaders built on `probe.glsl`: four words go into each invocation, and a list of results comes out.

use crate::prelude::*;

pub const GROUP: usize = 64;
const INVOCATIONS: usize = 4 * GROUP;

/// The model's type sets the demand: `f64` asks for a nearby float, and all others for the same bits.
#[derive(Clone, Copy, Debug)]
pub enum Word {
    Bits(u32),
    Near(f64),
}

pub trait Words {
    fn words(self) -> Vec<Word>;
}

macro_rules! words {
    ($($($ty:ty),+: |$value:ident| $words:expr;)*) => {$($(
        impl Words for $ty {
            fn words(self) -> Vec<Word> {
                let $value = self;
                $words.into()
            }
        }
    )+)*};
}

words! {
    u32, i32, bool, usize: |value| [Word::Bits(value as u32)];
    u64: |value| [value as u32, (value >> 32) as u32].map(Word::Bits);
    f32: |value| [Word::Bits(value.to_bits())];
    f64: |value| [Word::Near(value)];
    DVec2, DVec3, DVec4: |value| value.to_array().map(Word::Near);
    DMat3, DMat4: |value| value.to_cols_array().map(Word::Near);
}

impl<T: Words, const N: usize> Words for [T; N] {
    fn words(self) -> Vec<Word> {
        self.into_iter().flat_map(T::words).collect()
    }
}

/// Each expression's text and words.
pub type Expected = Vec<(&'static str, Vec<Word>)>;

macro_rules! expect {
    ($($value:expr),* $(,)?) => { vec![$((stringify!($value), $crate::compute::probe::Words::words($value))),*] };
}

/// Every pair of edge cases, then random words.
pub fn integers() -> Vec<[u32; 4]> {
    const EDGES: [u32; 8] = [0, 1, 2, 0xffff, 0x7fff_ffff, 0x8000_0000, 0xffff_fffe, 0xffff_ffff];
    let mut rng = Rng::with_seed(1);
    let mut inputs = Vec::from_iter((0..INVOCATIONS).map(|_| [(); 4].map(|()| rng.u32(..))));
    for (i, input) in inputs.iter_mut().enumerate().take(64) {
        (input[0], input[1]) = (EDGES[i / 8], EDGES[i % 8]);
    }
    inputs
}

/// Between -4 and 4.
pub fn floats() -> Vec<[f32; 4]> {
    let mut rng = Rng::with_seed(2);
    Vec::from_iter((0..INVOCATIONS).map(|_| [(); 4].map(|()| (rng.f64() * 8.0 - 4.0) as f32)))
}

/// `model` takes an invocation's index. `error` is relative, and absolute for values below 1.
pub fn probe<T: Pod>(
    t: &Case,
    shader: Shader,
    inputs: &[T],
    error: f64,
    model: impl Fn(usize) -> Expected,
) -> Result<()> {
    let count = model(0).iter().map(|(_, words)| words.len()).sum::<usize>();
    let outputs = t.buffer(4 * count * INVOCATIONS)?;
    super::dispatch(t, shader, &[t.buffer_from(inputs)?.storage(), outputs.storage()], (INVOCATIONS / GROUP) as u32)?;
    let outputs = outputs.read::<u32>();
    for i in 0..INVOCATIONS {
        let expected = model(i).into_iter().flat_map(|(text, words)| words.into_iter().map(move |word| (text, word)));
        for ((text, word), &bits) in expected.zip(outputs[i..].iter().step_by(INVOCATIONS)) {
            let float = f64::from(f32::from_bits(bits));
            let right = match word {
                Word::Bits(expected) => bits == expected,
                Word::Near(expected) => (float - expected).abs() <= error * expected.abs().max(1.0),
            };
            let input: &[u32] = bytemuck::cast_slice(&inputs[i..=i]);
            ensure!(right, "invocation {i}, of {input:#x?}: `{text}` is {bits:#x} ({float:?}), not {word:x?}");
        }
    }
    t.data("", &outputs)
}
