//! Instructions without a sampler.

use super::{harness::*, model::*};
use crate::{
    format::Format,
    ir::LANES,
    resource::{ImageDescriptor, ImageInfo},
    routine::image::{Action, Dim, ImageOp, Lod, Offsets, TexelType},
};
use ash::vk::{Format as F, ImageViewType as Kind};
use fastrand::Rng;
use std::array;

/// A texel that may be out of bounds.
struct Place {
    level: u32,
    indices: [i32; 3],
    layer: u32,
    sample: u32,
    inside: bool,
}

fn textures(format: F, random: &mut Rng) -> Vec<Texture> {
    let info = ImageInfo { samples: 4, layers: 3, ..ImageInfo::new(Format::known(format), [7, 5]) };
    let multisampled = Texture::new(info, Kind::TYPE_2D_ARRAY, [0, 1], random);
    KINDS.iter().map(|&kind| texture(format, kind, random)).chain([multisampled]).collect()
}

fn random_places(texture: &Texture, op: &ImageOp, random: &mut Rng) -> (Vec<Place>, Vec<Lane>) {
    let place = |_| {
        let mut inside = true;
        let mut pick = |used: bool, count: i32| match random.u8(..12) {
            _ if !used => 0,
            0 => {
                inside = false;
                [-1, count, i32::MIN, 1 << 30][random.usize(..4)]
            }
            _ => random.i32(0..count),
        };
        let level = pick(op.lod == Lod::Explicit, texture.view.levels.len() as i32) as u32;
        let indices = array::from_fn(|axis| pick(axis < texture.axes(), texture.size(level.min(3))[axis]));
        let layer = pick(op.arrayed || texture.is_cube(), texture.view.layers.len() as i32) as u32;
        let sample = pick(op.multisampled, 4) as u32;
        let offset = if op.offsets == Offsets::One { 3 } else { 0 };
        let coordinate = |at: usize| if at < texture.axes() { indices[at].wrapping_sub(offset) as u32 } else { layer };
        let (image, coordinates) = (ImageDescriptor::new(&texture.view), array::from_fn(coordinate));
        let lane = Lane { image, coordinates, lod: level, sample, offsets: [offset; 8], ..Lane::default() };
        (Place { level, indices, layer, sample, inside }, lane)
    };
    (0..4 * LANES).map(place).unzip()
}

#[test]
fn reads_give_the_texel_or_zero_bits() {
    let mut random = Rng::with_seed(1);
    for (action, format) in [(Action::Fetch, F::R8G8B8_UNORM), (Action::Read, F::R16G16_UINT)] {
        for texture in textures(format, &mut random) {
            let offsets = if action == Action::Fetch && !texture.is_cube() { Offsets::One } else { Offsets::None };
            let lod = if action == Action::Fetch { Lod::Explicit } else { Lod::Zero };
            let op = ImageOp { lod, offsets, ..op_for(action, &texture) };
            let (places, lanes) = random_places(&texture, &op, &mut random);
            for (place, bits) in places.iter().zip(Harness::new(op, action == Action::Read).both_forms(&lanes)) {
                let texel = || texture.texel(place.level, place.indices, place.layer, place.sample);
                let expected = if place.inside { texel() } else { [0.0, 0.0, 0.0, 1.0] };
                assert!(is_close(&color(&op, bits), &expected, 1e-6), "{op:?} at {:?}", place.indices);
            }
        }
    }
}

#[test]
fn writes_and_addresses_reach_only_their_texels() {
    let mut random = Rng::with_seed(2);
    for texture in textures(F::R16G16_UINT, &mut random) {
        let op = op_for(Action::Write, &texture);
        let (places, mut lanes) = random_places(&texture, &op, &mut random);
        let address =
            |place: &Place| place.inside.then(|| texture.address(0, place.indices, place.layer, place.sample));
        let pointers = Harness::new(ImageOp { action: Action::TexelAddress, ..op }, false).both_forms(&lanes);
        for (place, [low, high, size, _]) in places.iter().zip(pointers) {
            assert_eq!((size == 4).then_some(u64::from(high) << 32 | u64::from(low)), address(place));
        }
        let image = &texture.view.image;
        let start = image.planes[0].surface(0, 0..1).address;
        // SAFETY: that is the image's memory.
        let contents =
            || unsafe { std::slice::from_raw_parts(start as *const u32, image.size() as usize / 4) }.to_vec();
        let (mut expected, harness) = (contents(), Harness::new(op, false));
        for specialise in [false, true] {
            for (place, lane) in places.iter().zip(&mut lanes) {
                (lane.texel, lane.inactive) = (array::from_fn(|_| random.u32(..1 << 16)), random.u32(..4) / 3);
                if let Some(address) = address(place).filter(|_| lane.inactive == 0) {
                    expected[(address - start) as usize / 4] = lane.texel[1] << 16 | lane.texel[0];
                }
            }
            let code = harness.compile(specialise);
            lanes.as_chunks().0.iter().for_each(|lanes| _ = harness.run(&code, lanes));
            assert!(contents() == expected, "{op:?}");
        }
    }
}

#[test]
fn texel_buffers_hold_wide_texels() {
    let mut buffer = [7u64; 12];
    let image = ImageDescriptor::texel_buffer(buffer.as_mut_ptr() as u64, 10 * 8 + 3, Format::known(F::R64_UINT));
    let lanes: [Lane; LANES] = array::from_fn(|at| {
        let at = at as u32;
        Lane { image, coordinates: [at.wrapping_sub(2); 4], texel: [at, !at, 0, 0], ..Lane::default() }
    });
    let run = |action| {
        let op = ImageOp { action, dim: Dim::Buffer, texel: TexelType::I64, ..ImageOp::default() };
        Harness::new(op, false).both_forms(&lanes)
    };
    run(Action::Write);
    let expected: Vec<_> = (0..16).map(|at| if (2..12).contains(&at) { [at, !at, 0, 0] } else { [0; 4] }).collect();
    assert_eq!((run(Action::Read), run(Action::Size)[0][0]), (expected, 10));
    assert_eq!(buffer[9..], [0xffff_fff4_0000_000b, 7, 7]);
}

#[test]
fn queries_describe_the_view_and_are_zero_for_null() {
    let expected = [[6, 3, 0], [6, 0, 0], [3, 4, 2], [5, 5, 0], [6, 3, 0], [3, 6, 3], [5, 5, 2], [7, 5, 2]];
    for (texture, [x, y, z]) in textures(F::R8_UNORM, &mut Rng::with_seed(3)).iter().zip(expected) {
        let samples = texture.view.image.info.samples;
        let lod = if samples == 1 { Lod::Explicit } else { Lod::Zero };
        let mut lanes = [Lane { image: ImageDescriptor::new(&texture.view), lod: 1, ..Lane::default() }; LANES];
        lanes[1] = Lane::default();
        let levels = if samples == 1 { 4 } else { 1 };
        for (action, expected) in
            [(Action::Size, [x, y, z, 0]), (Action::Levels, [levels, 0, 0, 0]), (Action::Samples, [samples, 0, 0, 0])]
        {
            let found = Harness::new(ImageOp { lod, ..op_for(action, texture) }, true).both_forms(&lanes);
            assert_eq!(found[..2], [expected, [0; 4]], "{action:?} of {:?}", texture.view.kind);
        }
    }
}
