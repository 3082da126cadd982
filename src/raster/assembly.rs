//! From a draw's vertex numbers to its primitives.

use super::{DrawRange, IndexBuffer};
use ash::vk::PrimitiveTopology as Topology;
use std::{ops::Range, sync::Arc};

#[derive(Clone)]
enum Source {
    Counting {
        first: u32,
    },
    /// `available` indices can be read at `address`. Those past them are zero.
    Buffer {
        address: u64,
        index_bytes: u32,
        available: u32,
    },
    /// Whole primitives, with the restarts taken out.
    Assembled(Arc<[u32]>),
}

/// The sequence of vertex numbers of one instance.
#[derive(Clone)]
pub(super) struct Elements {
    source: Source,
    vertex_offset: u32,
    pub assembly: Assembly,
    pub primitives: u32,
}

/// Which places in a sequence make up each primitive.
#[derive(Clone, Copy)]
pub(super) struct Assembly {
    topology: Topology,
    last_provokes: bool,
}

impl Assembly {
    pub fn corners(self) -> u32 {
        match self.topology {
            Topology::POINT_LIST => 1,
            Topology::LINE_LIST | Topology::LINE_STRIP => 2,
            _ => 3,
        }
    }

    /// Which corner gives a primitive its flat values.
    pub fn provoking(self) -> usize {
        if self.last_provokes { self.corners() as usize - 1 } else { 0 }
    }

    /// How far each primitive is from the one before.
    pub fn step(self) -> u32 {
        let is_connected =
            matches!(self.topology, Topology::LINE_STRIP | Topology::TRIANGLE_STRIP | Topology::TRIANGLE_FAN);
        if is_connected { 1 } else { self.corners() }
    }

    fn primitives(self, elements: u32) -> u32 {
        elements.checked_sub(self.corners()).map_or(0, |rest| rest / self.step() + 1)
    }

    /// The places that these primitives use, apart from the centre of a fan, which is at zero.
    pub fn span(self, primitives: &Range<u32>) -> Range<u32> {
        let first = primitives.start * self.step() + u32::from(self.is_fan());
        first..(primitives.end - 1) * self.step() + self.corners()
    }

    pub fn is_fan(self) -> bool {
        self.topology == Topology::TRIANGLE_FAN
    }

    /// A primitive with fewer corners repeats its first.
    #[inline]
    pub fn places(self, primitive: u32) -> [u32; 3] {
        let (at, odd) = (primitive, primitive & 1);
        match (self.topology, self.last_provokes) {
            (Topology::POINT_LIST, _) => [at; 3],
            (Topology::LINE_LIST, _) => [2 * at, 2 * at + 1, 2 * at],
            (Topology::LINE_STRIP, _) => [at, at + 1, at],
            (Topology::TRIANGLE_STRIP, false) => [at, at + 1 + odd, at + 2 - odd],
            (Topology::TRIANGLE_STRIP, true) => [at + odd, at + 1 - odd, at + 2],
            (Topology::TRIANGLE_FAN, false) => [at + 1, at + 2, 0],
            (Topology::TRIANGLE_FAN, true) => [0, at + 1, at + 2],
            _ => [3 * at, 3 * at + 1, 3 * at + 2],
        }
    }
}

impl Elements {
    /// # Safety
    /// The index buffer stays readable for as long as the result is used.
    pub unsafe fn new(
        topology: Topology,
        last_provokes: bool,
        restart: bool,
        buffer: IndexBuffer,
        range: DrawRange,
    ) -> Elements {
        let assembly = Assembly { topology, last_provokes };
        let skipped = u64::from(range.first) * u64::from(buffer.index_bytes);
        let source = match range.vertex_offset {
            None => Source::Counting { first: range.first },
            Some(_) => Source::Buffer {
                address: buffer.address.wrapping_add(skipped),
                index_bytes: buffer.index_bytes,
                available: (buffer.size.saturating_sub(skipped) / u64::from(buffer.index_bytes.max(1)))
                    .min(range.count.into()) as u32,
            },
        };
        let vertex_offset = range.vertex_offset.unwrap_or(0) as u32;
        let elements = Elements { source, vertex_offset, assembly, primitives: assembly.primitives(range.count) };
        if restart && elements.is_indexed() {
            elements.without_restarts(range.count, buffer.index_bytes)
        } else {
            elements
        }
    }

    fn without_restarts(self, count: u32, index_bytes: u32) -> Elements {
        let restart = (u32::MAX >> (32 - 8 * index_bytes.max(1))).wrapping_add(self.vertex_offset);
        let mut numbers = Vec::new();
        self.read(0..count, &mut numbers);
        if !numbers.contains(&restart) {
            return self;
        }
        let corners = self.assembly.corners() as usize;
        let mut assembled = Vec::new();
        for part in numbers.split(|&number| number == restart) {
            for primitive in 0..self.assembly.primitives(part.len() as u32) {
                assembled.extend(self.assembly.places(primitive)[..corners].iter().map(|&place| part[place as usize]));
            }
        }
        let topology = [Topology::POINT_LIST, Topology::LINE_LIST, Topology::TRIANGLE_LIST][corners - 1];
        Elements {
            primitives: (assembled.len() / corners) as u32,
            source: Source::Assembled(assembled.into()),
            vertex_offset: 0,
            assembly: Assembly { topology, ..self.assembly },
        }
    }

    pub fn is_indexed(&self) -> bool {
        !matches!(self.source, Source::Counting { .. })
    }

    /// Appends the vertex numbers at these places.
    pub fn read(&self, places: Range<u32>, numbers: &mut Vec<u32>) {
        match &self.source {
            Source::Counting { first } => numbers.extend(places.map(|place| first.wrapping_add(place))),
            Source::Assembled(all) => numbers.extend(&all[places.start as usize..places.end as usize]),
            &Source::Buffer { address, index_bytes, available } => {
                let (length, offset) = (numbers.len() + places.len(), self.vertex_offset);
                if places.start < available {
                    // SAFETY: `new` was promised that the buffer is readable, and `available` is within its size.
                    let all = unsafe {
                        std::slice::from_raw_parts(address as *const u8, available as usize * index_bytes as usize)
                    };
                    let [start, end] =
                        [places.start, places.end.min(available)].map(|place| place as usize * index_bytes as usize);
                    let bytes = &all[start..end];
                    match index_bytes {
                        1 => numbers.extend(bytes.iter().map(|&index| offset.wrapping_add(index.into()))),
                        2 => numbers.extend(
                            bytes
                                .as_chunks()
                                .0
                                .iter()
                                .map(|&index| offset.wrapping_add(u16::from_le_bytes(index).into())),
                        ),
                        _ => numbers.extend(
                            bytes.as_chunks().0.iter().map(|&index| offset.wrapping_add(u32::from_le_bytes(index))),
                        ),
                    }
                }
                numbers.resize(length, offset);
            }
        }
    }
}
