//! The shapes, and where they stand. The sea is the plane y = 0.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Quat, Vec2, Vec3, Vec3Swizzles, ivec2, vec2, vec3};
use std::f32::consts::TAU;
use tachylite_kit::{vk::Format, *};

/// Everything is within this distance of the origin, and no column is taller than `HEIGHT`.
pub const REACH: f32 = 13.0;
pub const HEIGHT: f32 = 5.0;
/// Between the centres of neighbouring columns.
const SPACING: f32 = 0.56;
const ROW: f32 = SPACING * 0.866_025_4;

/// Centre, radius and height.
const HILLS: [(Vec2, f32, f32); 6] = [
    (vec2(0.9, 0.0), 3.1, 1.9),
    (vec2(5.6, -3.2), 2.5, 4.3),
    (vec2(-3.2, 1.5), 2.3, 0.8),
    (vec2(3.6, 4.0), 1.9, 0.65),
    (vec2(-7.5, -7.0), 1.3, 2.3),
    (vec2(-2.4, 6.2), 0.9, 0.45),
];
const KNOT: Vec2 = vec2(0.6, 0.0);
/// Place and radius.
const GLASS: [(Vec2, f32); 4] =
    [(vec2(-3.2, 2.2), 0.62), (vec2(3.2, 4.4), 0.42), (vec2(-2.3, 6.3), 0.27), (vec2(-1.5, 3.0), 0.25)];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Instance {
    position: Vec3,
    scale: f32,
    /// Tints rock, and is the head-on reflectance of polished things.
    color: Vec3,
}

impl Instance {
    pub const ATTRIBUTES: [(Format, u32); 2] = [(Format::R32G32B32A32_SFLOAT, 0), (Format::R32G32B32_SFLOAT, 16)];
}

fn center(cell: IVec2) -> Vec2 {
    vec2((cell.x as f32 + 0.5 * (cell.y & 1) as f32) * SPACING, cell.y as f32 * ROW)
}

/// The middle of a column's top, which may be under the sea.
fn top(cell: IVec2) -> Vec3 {
    let at = center(cell);
    let hill =
        |&(middle, radius, height): &(Vec2, f32, f32)| height * (-at.distance_squared(middle) / radius.powi(2)).exp();
    let smooth: f32 = HILLS.iter().map(hill).sum();
    let height = smooth * (0.85 + 0.3 * cell_noise(cell, 1)) + 0.3 * cell_noise(cell, 2) - 0.36;
    vec3(at.x, height.min(HEIGHT), at.y)
}

/// The top of the column that stands at a point.
pub fn ground(at: Vec2) -> Vec3 {
    let row = (at.y / ROW).floor() as i32;
    let [a, b] = [row, row + 1].map(|row| ivec2((at.x / SPACING - 0.5 * (row & 1) as f32).round() as i32, row));
    top(if center(a).distance(at) < center(b).distance(at) { a } else { b })
}

/// A bevelled hexagonal prism, one unit across, that hangs from y = 0. The vertex shader cuts it off at the sea.
fn column() -> Mesh {
    let profile = [vec2(0.555, -2.0 * HEIGHT / SPACING), vec2(0.555, -0.05), vec2(0.505, 0.0), vec2(0.0, 0.0)];
    let mut mesh = Mesh::default();
    for side in 0..6 {
        let corner = |side: u32, ring: Vec2| Quat::from_rotation_y(side as f32 * TAU / 6.0) * vec3(0.0, ring.y, ring.x);
        for rings in profile.windows(2) {
            let edge = |u, ring| corner(side, ring).lerp(corner(side + 1, ring), u);
            mesh.append(Mesh::surface(1, 1, |u, v| edge(u, rings[0]).lerp(edge(u, rings[1]), v)));
        }
    }
    mesh
}

struct Batch {
    mesh: DeviceMesh,
    instances: Buffer,
}

impl Batch {
    fn new(device: &Device, mesh: &Mesh, instances: &[Instance]) -> Result<Self> {
        Ok(Self { mesh: mesh.upload(device)?, instances: device.buffer_from(instances)? })
    }

    fn draw(&self, cmd: &mut Recorder) {
        let count = self.instances.size() as usize / size_of::<Instance>();
        cmd.bind_vertices(1, &self.instances).draw_mesh(&self.mesh, 0..count as u32);
    }
}

pub struct Island {
    columns: Batch,
    glass: Batch,
    knot: Batch,
}

impl Island {
    pub fn new(device: &Device) -> Result<Self> {
        let half = (REACH / ROW) as i32;
        // From the camera backwards, so that the depth test hides most of what follows.
        let cells = (-half..=half).rev().flat_map(|row| (-half..=half).map(move |column| ivec2(column, row)));
        let stone =
            |cell| Vec3::splat(0.7 + 0.5 * cell_noise(cell, 3)) * vec3(1.0 + 0.2 * cell_noise(cell, 4), 1.0, 0.95);
        let columns: Vec<_> = (cells.map(|cell| Instance { position: top(cell), scale: SPACING, color: stone(cell) }))
            .filter(|column| column.position.y > 0.04 && column.position.xz().length() < REACH - SPACING)
            .collect();
        let glass = GLASS.map(|(at, scale)| Instance {
            position: ground(at) + Vec3::Y * scale,
            scale,
            color: Vec3::splat(0.07),
        });
        let knot = Instance { position: ground(KNOT) + Vec3::Y * 2.05, scale: 1.1, color: vec3(1.0, 0.6, 0.17) };
        Ok(Self {
            columns: Batch::new(device, &column(), &columns)?,
            glass: Batch::new(device, &Mesh::sphere(32), &glass)?,
            knot: Batch::new(device, &Mesh::knot(400, 32, [2.0, 3.0], 0.22), &[knot])?,
        })
    }

    pub fn draw<'a>(&self, cmd: &'a mut Recorder, [rock, polished]: &[Pipeline; 2]) -> &'a mut Recorder {
        self.columns.draw(cmd.bind(rock));
        self.glass.draw(cmd.bind(polished));
        self.knot.draw(cmd);
        cmd
    }
}
