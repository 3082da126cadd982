//! Blits and resolves. Each has the safety conditions of [`super::Transfer::run`].

use super::{
    Grid, bytes, copy,
    region::{Region, each, third_axis},
};
use crate::{
    Error, Result,
    format::{Class, Format},
    pipeline::Runtime,
    pool::Scratch,
    resource::Image,
    routine::{
        blit::{Axis, BlitContext, BlitKey, Filter},
        texel,
    },
};
use ash::vk;
use std::array;

/// About how many texels a thread takes at a time.
const JOB_TEXELS: u32 = 1 << 14;

pub(super) unsafe fn blit(
    runtime: &Runtime,
    source: &Image,
    destination: &Image,
    blit: &vk::ImageBlit,
    filter: vk::Filter,
) -> Result<()> {
    let corners =
        |image, layers, [a, b]: [vk::Offset3D; 2]| [[a.x, b.x], [a.y, b.y], third_axis(image, layers, [a.z, b.z])];
    let mut from = corners(source, blit.src_subresource, blit.src_offsets);
    let to = corners(destination, blit.dst_subresource, blit.dst_offsets);
    (0..3).filter(|&axis| to[axis][0] > to[axis][1]).for_each(|axis| from[axis].reverse());
    for aspect in each(blit.src_subresource.aspect_mask) {
        let plane = source.readable_plane(aspect, source.info.format);
        let job = Blit {
            source: Region::between(plane, blit.src_subresource.mip_level, from)?,
            corners: from,
            destination: Region::between(destination.plane(aspect), blit.dst_subresource.mip_level, to)?,
        };
        // SAFETY: the caller vouches for the images.
        unsafe { job.run(runtime, job.cheapest(filter))? };
    }
    Ok(())
}

pub(super) unsafe fn resolve(
    runtime: &Runtime,
    source: &Image,
    destination: &Image,
    resolve: &vk::ImageResolve,
) -> Result<()> {
    let vk::ImageResolve { src_subresource, src_offset, dst_subresource, dst_offset, extent } = *resolve;
    let as_copy = vk::ImageCopy { src_subresource, src_offset, dst_subresource, dst_offset, extent };
    let format = source.info.format;
    if format != destination.info.format {
        return Err(Error::Unsupported(format!("a resolve from {format:?} to {:?}", destination.info.format)));
    }
    let has_mean = format.is_color() && !format.is_integer();
    let filter = if has_mean { Filter::Resolve(source.info.samples) } else { Filter::Unscaled };
    copy::pairs(source, destination, &as_copy).try_for_each(|pair| {
        let (source, destination) = pair?;
        // SAFETY: the caller vouches for the images.
        unsafe { Blit { source, corners: source.corners(), destination }.run(runtime, filter) }
    })
}

struct Blit<'a> {
    source: Region<'a>,
    /// On each axis, the edges of the source that go to the destination's low and high edges.
    corners: [[i32; 2]; 3],
    destination: Region<'a>,
}

impl Blit<'_> {
    /// The source texels in a step of the destination. Negative for a flip.
    fn steps(&self) -> [f64; 3] {
        array::from_fn(|axis| {
            let [low, high] = self.corners[axis];
            f64::from(high - low) / f64::from(self.destination.size[axis])
        })
    }

    /// Where the centre of a destination texel is in the source.
    fn centre(&self, axis: usize, index: u32) -> f64 {
        f64::from(self.corners[axis][0]) + (f64::from(index) + 0.5) * self.steps()[axis]
    }

    fn cheapest(&self, filter: vk::Filter) -> Filter {
        let (format, steps) = (self.source.plane.format, self.steps());
        let sizes = steps.map(f64::abs);
        let mixes = filter != vk::Filter::NEAREST && !format.is_integer() && sizes != [1.0; 3];
        match mixes {
            false if steps[0] == 1.0 => Filter::Unscaled,
            false => Filter::Nearest,
            true if sizes[2] != 1.0 => Filter::Trilinear,
            true if steps[0] == 2.0 && sizes[1] == 2.0 && format == self.destination.plane.format => Filter::Halve,
            true => Filter::Linear,
        }
    }

    unsafe fn run(&self, runtime: &Runtime, filter: Filter) -> Result<()> {
        let key = BlitKey { source: self.source.plane.format, destination: self.destination.plane.format, filter };
        let has_texels =
            |format: &Format| matches!(format.class, Class::Plain | Class::SharedExponent) && !format.is_wide();
        let converts = has_texels(key.source)
            && has_texels(key.destination)
            && texel::channel_type(key.source) == texel::channel_type(key.destination);
        if !converts {
            return Err(Error::Unsupported(format!("a blit from {:?} to {:?}", key.source, key.destination)));
        }
        let (target, texels) = (self.destination.grid(), self.destination.blocks());
        if texels == 0 {
            return Ok(());
        }
        if filter == Filter::Unscaled && key.source == key.destination && self.steps() == [1.0; 3] {
            let first_sample = Grid { counts: [target.counts[0], target.counts[1], 1], ..target };
            // SAFETY: the regions are inside their images, and have one shape.
            unsafe { bytes::copy(&runtime.pool, self.source.grid(), first_sample) };
            return Ok(());
        }

        let code = runtime.blits.get(&runtime.compiler, key, texels)?;
        let level = Region::whole(self.source.plane, self.source.level)?;
        let [width, height, depth] = self.destination.size;
        let rows_per_job = JOB_TEXELS.div_ceil(width);
        let jobs_per_slice = height.div_ceil(rows_per_job);
        runtime.pool.share((jobs_per_slice * depth) as usize, texels, |jobs| {
            let mut scratch = Scratch::default();
            for job in jobs.map(|job| job as u32) {
                let first_row = job % jobs_per_slice * rows_per_job;
                let slice = self.context(level, filter, job / jobs_per_slice);
                let context = BlitContext { first_row, end_row: height.min(first_row + rows_per_job), ..slice };
                // SAFETY: the routine writes rows of the destination, and its filter stays inside the source's level.
                unsafe { code.run((&raw const context).cast(), &mut scratch) };
            }
        });
        Ok(())
    }

    /// For a whole slice of the destination. `level` is all of the source's level.
    fn context(&self, level: Region, filter: Filter, slice: u32) -> BlitContext {
        let (source, target) = (level.grid(), self.destination.grid());
        let z = self.centre(2, slice) - if filter == Filter::Trilinear { 0.5 } else { 0.0 };
        let [near, far] = [z, z + 1.0].map(|z| source.row_address([0, (z as u32).min(level.size[2] - 1), 0]));
        BlitContext {
            source: near,
            source_step: if filter == Filter::Trilinear { far - near } else { source.pitches[2] },
            destination: target.row_address([0, slice, 0]),
            source_pitch: source.pitches[0] as u32,
            destination_pitch: target.pitches[0] as u32,
            axes: array::from_fn(|axis| Axis {
                start: self.centre(axis, 0) as f32,
                step: self.steps()[axis] as f32,
                last: level.size[axis] - 1,
            }),
            slice_weight: (z - z.floor()) as f32,
            width: self.destination.size[0],
            first_row: 0,
            end_row: self.destination.size[1],
        }
    }
}
