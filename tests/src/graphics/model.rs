//! A slow rasteriser to compare with. Its edge functions are homogeneous, so it needs no clipper.

use crate::prelude::*;

/// Several tiles, and no multiple of any block size.
pub const WIDTH: u32 = 125;
pub const HEIGHT: u32 = 99;
pub const PIXELS: usize = (WIDTH * HEIGHT) as usize;
/// The viewport's side. A power of two keeps positions exact.
pub const VIEWPORT: f32 = 128.0;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Corner {
    pub position: Vec4,
    pub color: Vec4,
}

pub type Triangle = [Corner; 3];

impl Corner {
    pub fn at(pixel: Vec2, depth: f32, color: Vec4) -> Self {
        Self { position: (pixel * 2.0 / VIEWPORT - 1.0).extend(depth).extend(1.0), color }
    }

    /// The position in pixels, times w, and w.
    fn homogeneous(&self) -> DVec3 {
        let position = self.position.as_dvec4();
        ((position.xy() + position.w) * f64::from(VIEWPORT / 2.0)).extend(position.w)
    }
}

pub struct Fragment<'a> {
    pub pixel: UVec2,
    pub triangle: &'a Triangle,
    pub front: bool,
    /// Each corner's weight in the window, divided by its w.
    weights: DVec3,
}

impl Fragment<'_> {
    fn weighted(&self, value: impl Fn(&Corner) -> Vec4) -> Vec4 {
        (0..3).map(|i| value(&self.triangle[i]).as_dvec4() * self.weights[i]).sum::<DVec4>().as_vec4()
    }

    pub fn index(&self) -> usize {
        (self.pixel.y * WIDTH + self.pixel.x) as usize
    }

    pub fn flat(&self) -> Vec4 {
        self.triangle[0].color
    }

    pub fn smooth(&self) -> Vec4 {
        self.weighted(|corner| corner.color) / self.inverse_w()
    }

    pub fn linear(&self) -> Vec4 {
        self.weighted(|corner| corner.color * corner.position.w)
    }

    pub fn depth(&self) -> f32 {
        self.weighted(|corner| corner.position).z
    }

    pub fn inverse_w(&self) -> f32 {
        self.weights.element_sum() as f32
    }
}

/// Visits, in order, the fragments whose `sample` is inside by the top-left rule. Depth is not clipped.
pub fn rasterise_at(triangles: &[Triangle], sample: Vec2, mut visit: impl FnMut(&Fragment)) {
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| corner.homogeneous());
        let area = a.dot(b.cross(c));
        if area == 0.0 {
            continue;
        }
        let edges = [b.cross(c), c.cross(a), a.cross(b)].map(|edge| edge * area.signum());
        let (mut low, mut high) = (UVec2::ZERO, uvec2(WIDTH, HEIGHT));
        if a.z.min(b.z).min(c.z) > 0.0 {
            let [a, b, c] = [a, b, c].map(|corner| (corner.xy() / corner.z).as_uvec2());
            (low, high) = (a.min(b).min(c), high.min(a.max(b).max(c).saturating_add(UVec2::ONE)));
        }
        for y in low.y..high.y {
            let rows = edges.map(|edge| edge.y * (f64::from(y) + f64::from(sample.y)) + edge.z);
            for x in low.x..high.x {
                let distance = |i: usize| edges[i].x * (f64::from(x) + f64::from(sample.x)) + rows[i];
                let inside = |i| distance(i) > 0.0 || distance(i) == 0.0 && (edges[i].x, edges[i].y) > (0.0, 0.0);
                if inside(0) && inside(1) && inside(2) {
                    let weights = dvec3(distance(0), distance(1), distance(2)) / area.abs();
                    visit(&Fragment { pixel: uvec2(x, y), triangle, front: area < 0.0, weights });
                }
            }
        }
    }
}

pub fn rasterise(triangles: &[Triangle], visit: impl FnMut(&Fragment)) {
    rasterise_at(triangles, Vec2::splat(0.5), visit);
}

/// Starts from transparent black. `shade` changes the pixel under each fragment.
pub fn paint(triangles: &[Triangle], mut shade: impl FnMut(&Fragment, &mut Vec4)) -> Vec<Vec4> {
    let mut pixels = vec![Vec4::ZERO; PIXELS];
    rasterise(triangles, |fragment| shade(fragment, &mut pixels[fragment.index()]));
    pixels
}

pub fn paint_flat(triangles: &[Triangle]) -> Vec<Vec4> {
    paint(triangles, |fragment, pixel| *pixel = fragment.flat())
}

pub fn to_bytes(color: Vec4) -> [u8; 4] {
    color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
}

pub fn from_bytes(bytes: [u8; 4]) -> Vec4 {
    Vec4::from(bytes.map(f32::from)) / 255.0
}

pub fn picture_of(pixels: &[Vec4]) -> Picture {
    Picture::from_fn(WIDTH, HEIGHT, |x, y| to_bytes(pixels[(y * WIDTH + x) as usize]).into())
}
