//! Memory that a routine may use as it likes while it runs.

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// A growing buffer, aligned to 64 bytes.
#[derive(Default)]
pub struct Scratch(Vec<Line>);

impl Scratch {
    /// At least `bytes` bytes, which hold whatever their last user left.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> &mut [u8] {
        let lines = bytes.div_ceil(size_of::<Line>());
        if self.0.len() < lines {
            self.0.resize(lines, Line::zeroed());
        }
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
