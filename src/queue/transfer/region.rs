//! Boxes in images, checked against their bounds.

use super::Grid;
use crate::{
    Error, Result,
    resource::{Image, ImagePlane},
};
use ash::vk::{self, ImageAspectFlags as Aspects};
use std::{array, ops::Range};

/// The blocks of a box in one plane and level. The third axis is slices or layers, whichever the image has.
#[derive(Clone, Copy)]
pub(super) struct Region<'a> {
    pub plane: &'a ImagePlane,
    pub level: u32,
    pub start: [u32; 3],
    pub size: [u32; 3],
}

/// Each aspect alone.
pub(super) fn each(aspects: Aspects) -> impl Iterator<Item = Aspects> {
    (0..u32::BITS - aspects.as_raw().leading_zeros())
        .map(|bit| Aspects::from_raw(1 << bit))
        .filter(move |&one| aspects.contains(one))
}

/// Gives `REMAINING` its meaning.
pub(super) fn span(first: u32, count: u32, total: u32) -> Range<u32> {
    first..if count == vk::REMAINING_ARRAY_LAYERS { total } else { first.saturating_add(count) }
}

/// The third axis of a region: `slices` for a 3D image, and its layers for any other.
pub(super) fn third_axis(image: &Image, layers: vk::ImageSubresourceLayers, slices: [i32; 2]) -> [i32; 2] {
    let layers = span(layers.base_array_layer, layers.layer_count, image.info.layers);
    if image.info.kind == vk::ImageType::TYPE_3D { slices } else { [layers.start as i32, layers.end as i32] }
}

impl<'a> Region<'a> {
    pub fn whole(plane: &'a ImagePlane, level: u32) -> Result<Region<'a>> {
        match plane.layout.levels.get(level as usize) {
            Some(at) if at.width != 0 => {
                Ok(Region { plane, level, start: [0; 3], size: [at.width, at.height, at.depth * plane.layout.layers] })
            }
            _ => Err(Error::Unsupported(format!("a transfer names level {level}, which the image lacks"))),
        }
    }

    pub fn new(plane: &'a ImagePlane, level: u32, start: [u32; 3], size: [u32; 3]) -> Result<Region<'a>> {
        let limit = Region::whole(plane, level)?.size;
        if (0..3).any(|axis| start[axis].saturating_add(size[axis]) > limit[axis]) {
            return Err(Error::Unsupported(format!("a transfer of {size:?} blocks at {start:?} leaves {limit:?}")));
        }
        Ok(Region { plane, level, start, size })
    }

    /// From the terms of a copy command, which counts texels.
    pub fn of_copy(
        image: &'a Image,
        layers: vk::ImageSubresourceLayers,
        offset: vk::Offset3D,
        extent: vk::Extent3D,
    ) -> Result<Region<'a>> {
        let plane = image.plane(layers.aspect_mask);
        let [width, height] = plane.format.block;
        let [first, end] = third_axis(image, layers, [offset.z, offset.z.wrapping_add_unsigned(extent.depth)]);
        let start = [offset.x as u32 / width, offset.y as u32 / height, first as u32];
        let size = [extent.width.div_ceil(width), extent.height.div_ceil(height), end.wrapping_sub(first) as u32];
        Region::new(plane, layers.mip_level, start, size)
    }

    /// Between two opposite corners, in any order.
    pub fn between(plane: &'a ImagePlane, level: u32, corners: [[i32; 2]; 3]) -> Result<Region<'a>> {
        Region::new(plane, level, corners.map(|[a, b]| a.min(b) as u32), corners.map(|[a, b]| a.abs_diff(b)))
    }

    /// One for each aspect and level.
    pub fn of_range(image: &'a Image, range: vk::ImageSubresourceRange) -> impl Iterator<Item = Result<Region<'a>>> {
        let levels = span(range.base_mip_level, range.level_count, image.info.levels);
        let layers = span(range.base_array_layer, range.layer_count, image.info.layers);
        let places = levels.flat_map(move |level| each(range.aspect_mask).map(move |aspect| (aspect, level)));
        places.map(move |(aspect, level)| {
            let whole = Region::whole(image.plane(aspect), level)?;
            if image.info.kind == vk::ImageType::TYPE_3D {
                return Ok(whole);
            }
            Region::new(whole.plane, level, [0, 0, layers.start], [whole.size[0], whole.size[1], layers.len() as u32])
        })
    }

    pub fn resized(self, size: [u32; 3]) -> Result<Region<'a>> {
        Region::new(self.plane, self.level, self.start, size)
    }

    pub fn corners(&self) -> [[i32; 2]; 3] {
        array::from_fn(|axis| [self.start[axis] as i32, (self.start[axis] + self.size[axis]) as i32])
    }

    pub fn blocks(&self) -> u64 {
        self.size.iter().map(|&size| u64::from(size)).product()
    }

    pub fn grid(&self) -> Grid {
        let ([x, y, z], [width, height, depth]) = (self.start, self.size);
        let surface = self.plane.surface(self.level, z..z + depth);
        Grid {
            address: surface.texel_address([x, y], 0, 0),
            row_bytes: (width * surface.format.bytes).into(),
            counts: [height, depth, surface.samples],
            pitches: [surface.row_pitch, surface.layer_pitch, surface.sample_pitch].map(u64::from),
        }
    }
}
