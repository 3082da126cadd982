//! The demo scene is valid Vulkan.

use tachylite_kit::*;

#[test]
#[ignore = "needs lavapipe and the validation layer"]
fn the_scene_draws_no_validation_message() -> Result<()> {
    let device = Device::open(loader()?, &Options { name: "llvmpipe".into(), validation: true, ..Default::default() })?;
    assert_eq!(tachylite_cli::scene::render(&device, 161, 90)?.dimensions(), (161, 90));
    assert!(tachylite_cli::scene::render(&device, u32::MAX, 90).is_err());
    assert_eq!(device.messages().take(), []);
    Ok(())
}
