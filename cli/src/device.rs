//! The driver that is linked into the command, and progress while it works.

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::Duration;
use tachylite::settings::Settings;
use tachylite_kit::{Device, Options};

/// Runs `work` on the device. A Vulkan error code says little, so the driver's messages go with it.
pub fn with_device<T>(work: impl FnOnce(&Device) -> Result<T>) -> Result<T> {
    Settings::from_env()?;
    let device = Device::open(tachylite_icd::entry(), &Options { robust: true, ..Options::default() })?;
    let result = work(&device);
    device.messages().take().iter().for_each(|message| eprintln!("driver: {}", message.text));
    result
}

pub fn check_picture_size(device: &Device, size: [u32; 2]) -> Result<()> {
    let largest = device.properties().limits.max_image_dimension2_d;
    ensure!(size.iter().all(|&side| side <= largest), "each side must be 1 to {largest} pixels");
    Ok(())
}

/// A bar of so many steps, or else a spinner. It shows only on a terminal, and is erased when dropped.
pub fn progress(doing: &'static str, steps: Option<u64>) -> Result<ProgressBar> {
    let template = if steps.is_some() { "{msg} {wide_bar} {elapsed}, {eta} left" } else { "{msg} {spinner} {elapsed}" };
    let bar = steps.map_or_else(ProgressBar::new_spinner, ProgressBar::new);
    let bar = bar.with_style(ProgressStyle::with_template(template)?).with_finish(ProgressFinish::AndClear);
    let bar = bar.with_message(doing);
    bar.enable_steady_tick(Duration::from_millis(200));
    Ok(bar)
}
