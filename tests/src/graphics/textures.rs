//! Sampling, against the specification's equations. Every level is noise of its own.

use super::{depth_stencil::passes, scene::*};
use std::f32::consts::{SQRT_2, TAU};

cases! {
    wrap_modes_2d = |t| wrap_modes(t, flat_desc(), shader!("graphics/texture_2d.frag")),
    wrap_modes_array = |t| wrap_modes(t, flat_desc().array(3), shader!("graphics/texture_array.frag")),
    wrap_modes_3d = |t| wrap_modes(t, ImageDesc::d3(RGBA8, 16, 8, 4), shader!("graphics/texture_3d.frag")),
    mipmaps_2d = |t| mipmaps(t, flat_desc(), shader!("graphics/texture_2d.frag")),
    mipmaps_array = |t| mipmaps(t, flat_desc().array(3), shader!("graphics/texture_array.frag")),
    mipmaps_3d = |t| mipmaps(t, ImageDesc::d3(RGBA8, 16, 16, 8), shader!("graphics/texture_3d.frag")),
    explicit_levels_of_a_swizzled_view,
    gather,
    depth_compare,
    cubes,
}

/// Filters may keep as few as 8 bits of their weights and of their results.
const FILTERING: Tolerance = Tolerance::new(3, 0.0);
const SIZE: [u32; 2] = [45, 30];

fn flat_desc() -> ImageDesc {
    ImageDesc::d2(RGBA8, 20, 12)
}

struct Texture {
    image: Image,
    /// Each level's size, with layers as its depth, and its texels.
    levels: Vec<(IVec3, Vec<Vec4>)>,
    volume: bool,
}

impl Texture {
    fn noise(t: &Case, desc: ImageDesc) -> Result<Self> {
        let (image, mut rng) = (t.image(desc.mipmapped().usage(vk::ImageUsageFlags::SAMPLED))?, Rng::with_seed(1));
        let level = |index| {
            let level = image.level(index)?;
            let size = (UVec3::from(level.extent()) * uvec3(1, 1, desc.layers)).as_ivec3();
            let texels = Vec::from_iter((0..size.element_product()).map(|_| random_color(&mut rng)));
            level.write(&Vec::from_iter(texels.iter().copied().map(to_bytes))).map(|()| (size, texels))
        };
        let levels = (0..image.desc().levels).map(level).collect::<Result<_>>()?;
        Ok(Self { image, levels, volume: desc.kind == vk::ImageViewType::TYPE_3D })
    }

    /// The border is opaque white.
    fn texel(&self, level: usize, wrap: Wrap, at: IVec3) -> Vec4 {
        let (size, texels) = &self.levels[level];
        let mirror = |i: i32| if i < 0 { -1 - i } else { i };
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let (i, size) = (at[axis], size[axis]);
            match wrap {
                _ if axis == 2 && !self.volume => i.clamp(0, size - 1),
                Wrap::REPEAT => i.rem_euclid(size),
                Wrap::MIRRORED_REPEAT => size - 1 - mirror(i.rem_euclid(2 * size) - size),
                Wrap::CLAMP_TO_EDGE => i.clamp(0, size - 1),
                Wrap::MIRROR_CLAMP_TO_EDGE => mirror(i).min(size - 1),
                _ => i,
            }
        });
        let inside = x.min(y).min(z) >= 0 && x < size.x && y < size.y && z < size.z;
        if inside { texels[((z * size.y + y) * size.x + x) as usize] } else { Vec4::ONE }
    }

    fn filtered(&self, level: usize, filter: Filter, wrap: Wrap, at: Vec3, offset: IVec3) -> Vec4 {
        let scaled = at * self.levels[level].0.as_vec3();
        let scaled = if self.volume { scaled } else { scaled.with_z(at.z.round_ties_even() + 0.5) };
        let texel = |at: IVec3| self.texel(level, wrap, at + offset);
        if filter == Filter::NEAREST { texel(scaled.floor().as_ivec3()) } else { interpolate(scaled, texel) }
    }

    fn trilinear(&self, lod: f32, at: Vec3, offset: IVec3) -> Vec4 {
        let lod = lod.clamp(0.0, self.levels.len() as f32 - 1.0);
        let level = |level: f32| self.filtered(level as usize, Filter::LINEAR, Wrap::REPEAT, at, offset);
        level(lod.floor()).lerp(level(lod.ceil()), lod.fract())
    }
}

/// Weighs the texels around a point, which is measured in texels.
fn interpolate(at: Vec3, texel: impl Fn(IVec3) -> Vec4) -> Vec4 {
    let (first, share) = ((at - 0.5).floor().as_ivec3(), (at - 0.5).fract_gl());
    let row = |y, z| texel(first + ivec3(0, y, z)).lerp(texel(first + ivec3(1, y, z)), share.x);
    let slice = |z| row(0, z).lerp(row(1, z), share.y);
    if share.z == 0.0 { slice(0) } else { slice(0).lerp(slice(1), share.z) }
}

/// The coordinates at the picture's corner, and their change per pixel across and down.
type Plane = [Vec4; 3];

struct Probe<'a> {
    t: &'a Case,
    shader: Shader,
    image: &'a Image,
    tolerance: Tolerance,
}

impl Probe<'_> {
    fn check(
        &self,
        label: &str,
        sampler: vk::SamplerCreateInfo,
        plane: Plane,
        model: impl Fn(Vec4) -> Vec4,
    ) -> Result<()> {
        let (t, [origin, across, down]) = (self.t, plane);
        let sampler = t.sampler(&sampler.border_color(vk::BorderColor::FLOAT_OPAQUE_WHITE))?;
        let target = t.image(ImageDesc::d2(RGBA8, SIZE[0], SIZE[1]))?;
        t.cover(&target, self.shader.clone(), self.image.with_sampler(&sampler), &plane)?;
        let color = |x, y| to_bytes(model(origin + across * (x as f32 + 0.5) + down * (y as f32 + 0.5))).into();
        t.modelled(label, &target, &Picture::from_fn(SIZE[0], SIZE[1], color), self.tolerance)
    }
}

/// From -1.5 to about 2.5 on each axis, and never near the edge of a texel or halfway between layers.
fn wide_plane(size: IVec3) -> Plane {
    let texel = 1.0 / size.as_vec3();
    let (across, down) = (texel * vec3(1.75, 0.0, 0.25), texel * vec3(0.0, 1.25, 0.25));
    [texel * 0.0625 - 1.5, across, down].map(|vector| vector.extend(0.0))
}

fn wrap_modes(t: &Case, desc: ImageDesc, shader: Shader) -> Result<()> {
    let texture = Texture::noise(t, desc)?;
    let probe = Probe { t, shader, image: &texture.image, tolerance: FILTERING };
    for wrap in (0..5).map(Wrap::from_raw) {
        for filter in [Filter::NEAREST, Filter::LINEAR] {
            let (label, sampler) = (format!("{wrap:?}-{filter:?}"), sampler_info(filter, wrap).max_lod(0.0));
            let model = |at: Vec4| texture.filtered(0, filter, wrap, at.xyz(), IVec3::ZERO);
            probe.check(&label, sampler, wide_plane(texture.levels[0].0), model)?;
        }
    }
    Ok(())
}

fn mipmaps(t: &Case, desc: ImageDesc, shader: Shader) -> Result<()> {
    let texture = Texture::noise(t, desc)?;
    let probe = Probe { t, shader, image: &texture.image, tolerance: FILTERING };
    let texel = 1.0 / texture.levels[0].0.as_vec3().extend(1.0);
    let plane = |scale: f32| [vec4(0.03, 0.07, 0.8, 0.0), Vec4::X * texel * scale, Vec4::Y * texel * scale];
    let linear = sampler_info(Filter::LINEAR, Wrap::REPEAT);
    // The texels per pixel, the sampler, and the level of detail that they come to.
    for (label, scale, sampler, lod) in [
        ("magnified", 0.25, linear.min_filter(Filter::NEAREST), 0.0),
        ("between", 2.0 * SQRT_2, linear, 1.5),
        ("biased", 2.0, linear.mip_lod_bias(1.25), 2.25),
        ("clamped", 8.0, linear.max_lod(0.75), 0.75),
        ("nearest-level", 3.5, linear.mipmap_mode(vk::SamplerMipmapMode::NEAREST), 2.0),
        ("past-the-last", 256.0, linear, 8.0),
    ] {
        probe.check(label, sampler, plane(scale), |at| texture.trilinear(lod, at.xyz(), IVec3::ZERO))?;
    }
    Ok(())
}

fn explicit_levels_of_a_swizzled_view(t: &Case) -> Result<()> {
    use vk::ComponentSwizzle as Channel;
    let texture = Texture::noise(t, ImageDesc::d2(RGBA8, 64, 32))?;
    let view = texture.image.view(|info| {
        info.subresource_range = info.subresource_range.base_mip_level(1).level_count(3);
        info.components = vk::ComponentMapping { r: Channel::A, g: Channel::ONE, b: Channel::R, a: Channel::G };
    })?;
    let probe = Probe { t, shader: shader!("graphics/texture_lod.frag"), image: &view, tolerance: FILTERING };
    let plane = [vec4(0.0, 0.0, 0.0, -1.0), vec4(0.02, 0.0, 0.0, 0.0625), vec4(0.0, 0.03, 0.0, 0.0625)];
    probe.check("", sampler_info(Filter::LINEAR, Wrap::REPEAT), plane, |at| {
        texture.trilinear(1.0 + at.w.clamp(0.0, 2.0), at.xyz(), ivec3(-3, 2, 0)).wxxy().with_y(1.0)
    })
}

fn gather(t: &Case) -> Result<()> {
    let texture = Texture::noise(t, flat_desc())?;
    let (shader, size) = (shader!("graphics/texture_gather.frag"), texture.levels[0].0);
    let probe = Probe { t, shader, image: &texture.image, tolerance: Tolerance::EXACT };
    probe.check("", sampler_info(Filter::LINEAR, Wrap::MIRRORED_REPEAT), wide_plane(size), |at| {
        let first = (at.xyz() * size.as_vec3() - 0.5).floor().as_ivec3();
        let green = |(x, y)| texture.texel(0, Wrap::MIRRORED_REPEAT, first + ivec3(x, y, 0)).y;
        [(0, 1), (1, 1), (1, 0), (0, 0)].map(green).into()
    })
}

fn depth_compare(t: &Case) -> Result<()> {
    let mut rng = Rng::with_seed(2);
    let depths = [(); 64].map(|()| rng.u16(..4));
    let image = |format| t.image(ImageDesc::d2(format, 8, 8));
    let d16 = image(Format::D16_UNORM)?.with_texels(&depths.map(|depth| depth * (u16::MAX / 3)))?;
    let d32 = image(Format::D32_SFLOAT)?.with_texels(&depths.map(|depth| f32::from(depth) / 3.0))?;
    // The reference is 1 throughout, and so equals a quarter of the texels, or rises past them.
    let level = [Vec4::Z, Vec4::X * 0.04, Vec4::Y * 0.05];
    let rising = [Vec4::ZERO, vec4(0.04, 0.0, 0.021, 0.0), Vec4::Y * 0.05];
    let rows = (0..8).map(|op| (&d32, CompareOp::from_raw(op), level));
    for (image, op, plane) in rows.chain([(&d16, CompareOp::LESS_OR_EQUAL, rising)]) {
        let probe = Probe { t, shader: shader!("graphics/texture_compare.frag"), image, tolerance: FILTERING };
        let sampler = sampler_info(Filter::LINEAR, Wrap::REPEAT).compare_enable(true).compare_op(op);
        probe.check(&format!("{:?}-{op:?}", image.format()), sampler, plane, |at| {
            interpolate((at.xy() * 8.0).extend(0.5), |texel| {
                let depth = f32::from(depths[((texel.y & 7) * 8 + (texel.x & 7)) as usize]) / 3.0;
                Vec4::splat(passes(op, at.z, depth).into())
            })
        })?;
    }
    Ok(())
}

/// Each texel's colour is its own direction, so a seam or a turned face shows. Alpha tells the level.
fn cubes(t: &Case) -> Result<()> {
    let color = |direction: Vec3, level: f32| (direction.normalize() * 0.5 + 0.5).extend(level / 4.0);
    let cube = t.image(ImageDesc::cube(RGBA8, 32).levels(3))?;
    for level in 0..3 {
        let side = 32 >> level;
        let texel = |i: u32| {
            let [s, t] = [i % side, i / side % side].map(|i| (2 * i + 1) as f32 / side as f32 - 1.0);
            let faces = [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]];
            to_bytes(color(faces[(i / side / side) as usize].into(), level as f32))
        };
        cube.level(level)?.write(&Vec::from_iter((0..6 * side * side).map(texel)))?;
    }
    let probe =
        Probe { t, shader: shader!("graphics/texture_cube.frag"), image: &cube, tolerance: Tolerance::new(4, 0.0) };
    let plane = [vec4(0.0, -1.5, 0.0, 0.0), Vec4::X * TAU / SIZE[0] as f32, Vec4::Y * 3.0 / SIZE[1] as f32];
    for lod in [0.0, 0.5, 2.0] {
        let sampler = sampler_info(Filter::LINEAR, Wrap::REPEAT).min_lod(lod).max_lod(lod);
        probe.check(&lod.to_string(), sampler, plane, |at| color(vec3(at.x.cos(), at.x.sin(), at.y.tan()), lod))?;
    }
    Ok(())
}
