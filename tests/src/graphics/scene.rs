//! What most scenes share: random triangles, a target, and a pipeline that takes them.

pub use super::model::*;
pub use crate::prelude::*;
pub use vk::{BlendFactor as Factor, CompareOp, PrimitiveTopology as Topology};

/// Rounding of a computed colour.
pub const ROUNDING: Tolerance = Tolerance::new(1, 0.0);
/// Also the few pixels beside an edge whose ends are snapped to the sub-pixel grid, or where two depths nearly tie.
pub const EDGES: Tolerance = Tolerance::new(2, 0.002);

pub fn random_color(rng: &mut Rng) -> Vec4 {
    from_bytes(rng.u32(..).to_le_bytes())
}

/// Corners lie on quarters of pixels, so that many edges pass through a pixel's centre.
pub fn random_corner(rng: &mut Rng, center: Vec2, reach: i32) -> Corner {
    let offset = ivec2(rng.i32(-4 * reach..=4 * reach), rng.i32(-4 * reach..=4 * reach)).as_vec2() / 4.0;
    Corner::at((center + offset).clamp(Vec2::ZERO, Vec2::splat(VIEWPORT)), rng.f32(), random_color(rng))
}

/// Triangles inside the viewport, with corners up to `reach` pixels from their centres.
pub fn random_triangles(seed: u64, count: usize, reach: i32) -> Vec<Triangle> {
    let mut rng = Rng::with_seed(seed);
    let triangle = |_| {
        let center = uvec2(rng.u32(..WIDTH), rng.u32(..HEIGHT)).as_vec2();
        [(); 3].map(|()| random_corner(&mut rng, center, reach))
    };
    (0..count).map(triangle).collect()
}

/// Gives each triangle one of `steps` depths, which every format stores distinctly.
pub fn level(mut triangles: Vec<Triangle>, steps: f32) -> Vec<Triangle> {
    for triangle in &mut triangles {
        let depth = ((triangle[0].position.z * steps).floor() + 0.5) / steps;
        triangle.iter_mut().for_each(|corner| corner.position.z = depth);
    }
    triangles
}

/// Gives each corner a w of 1, 2 or 4, without moving it in the window.
pub fn in_perspective(mut triangles: Vec<Triangle>) -> Vec<Triangle> {
    let mut rng = Rng::with_seed(0);
    triangles.as_flattened_mut().iter_mut().for_each(|corner| corner.position *= f32::from(1u8 << rng.u8(..3)));
    triangles
}

/// Blends to the mean of the new and the old colour.
pub fn halving(pipeline: GraphicsBuilder<'_>) -> GraphicsBuilder<'_> {
    pipeline.blend(blend(Factor::CONSTANT_COLOR, Factor::CONSTANT_COLOR)).with(|b| b.color.blend_constants = [0.5; 4])
}

pub fn viewport() -> vk::Viewport {
    vk::Viewport::default().width(VIEWPORT).height(VIEWPORT).max_depth(1.0)
}

impl Case {
    pub fn canvas(&self, format: Format, samples: u32) -> Result<Image> {
        self.image(ImageDesc::d2(format, WIDTH, HEIGHT).samples(samples))
    }

    /// An image, and a target that clears it to transparent black.
    pub fn blank(&self) -> Result<(Image, Target)> {
        let image = self.canvas(RGBA8, 1)?;
        Ok((image.clone(), Target::new([image.cleared([0.0; 4])])))
    }

    /// A pipeline whose vertices are [`Corner`]s.
    pub fn corners(&self, vertex: Shader, fragment: impl Into<Option<Shader>>) -> GraphicsBuilder<'_> {
        self.graphics(vertex, fragment).vertices(size_of::<Corner>(), &[(RGBA32F, 0), (RGBA32F, 16)])
    }

    pub fn shaded(&self, fragment: impl Into<Option<Shader>>) -> GraphicsBuilder<'_> {
        self.corners(shader!("graphics/color.vert"), fragment)
    }

    pub fn flat(&self) -> GraphicsBuilder<'_> {
        self.shaded(shader!("graphics/flat.frag"))
    }

    /// One pass, with the model's viewport and `vertices` bound.
    pub fn pass<T: Pod>(&self, target: &Target, vertices: &[T], draws: impl FnOnce(&mut Recorder)) -> Result<()> {
        let vertices = self.buffer_from(vertices)?;
        self.run(|cmd| {
            draws(cmd.begin(target).viewport(viewport()).bind_vertices(0, &vertices));
            cmd.end();
        })
    }

    /// One pass of one draw.
    pub fn draw<T: Pod>(&self, target: &Target, pipeline: &GraphicsBuilder, corners: &[T]) -> Result<()> {
        let (pipeline, count) = (pipeline.build(target)?, size_of_val(corners) / size_of::<Corner>());
        self.pass(target, corners, |cmd| _ = cmd.bind(&pipeline).draw(0..count as u32, 0..1))
    }

    pub fn render<T: Pod>(&self, pipeline: &GraphicsBuilder, corners: &[T]) -> Result<Image> {
        let (image, target) = self.blank()?;
        self.draw(&target, pipeline, corners).map(|()| image)
    }

    /// Runs a fragment shader that reads `descriptor` on every pixel of `image`.
    pub fn cover<T: Pod>(&self, image: &Image, fragment: Shader, descriptor: Descriptor, push: &T) -> Result<()> {
        let (target, set) = (Target::new([image.overwritten()]), self.descriptor_set(&[descriptor])?);
        let pipeline = self.graphics(shader!("graphics/cover.vert"), fragment).sets(&[&set]).build(&target)?;
        self.run(|cmd| {
            cmd.begin(&target).bind(&pipeline).bind_set(0, &set).push_constants(0, push).draw(0..3, 0..1).end();
        })
    }

    pub fn nearest(&self, image: &Image) -> Result<Descriptor> {
        Ok(image.with_sampler(&self.sampler(&sampler_info(Filter::NEAREST, Wrap::REPEAT))?))
    }

    pub fn shows(&self, label: &str, image: &Image, model: &[Vec4], tolerance: Tolerance) -> Result<()> {
        self.modelled(label, image, &picture_of(model), tolerance)
    }
}
