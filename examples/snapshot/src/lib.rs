//! The project's renderer. It knows nothing of Tachylite's driver: a real program passes it the system's loader.

use tachylite_kit::*;

/// Draws a triangle with a red, a green and a blue corner.
pub fn draw(entry: ash::Entry, brightness: f32) -> Result<Picture> {
    let device = Device::open(entry, &Options::default())?;
    let image = device.image(ImageDesc::d2(vk::Format::R8G8B8A8_UNORM, 64, 64))?;
    let target = Target::new([image.cleared([0.0, 0.0, 0.0, 1.0])]);
    let pipeline = device.graphics(shader!("triangle.vert"), shader!("triangle.frag")).build(&target)?;
    device.run(|cmd| {
        cmd.begin(&target).bind(&pipeline).push_constants(0, &brightness).draw(0..3, 0..1).end();
    })?;
    image.picture()
}
