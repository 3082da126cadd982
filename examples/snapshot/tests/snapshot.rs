//! Compares pictures with stored ones. `UPDATE_SNAPSHOTS=1 cargo test triangle` stores a new one.

use image::{Rgba, RgbaImage};
use std::{env, path::Path};
use tachylite_kit::Result;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/triangle.png");

/// One version of the driver gives the same pixels on every machine, so there is no tolerance. On a mismatch it writes
/// `NAME.actual.png` and `NAME.difference.png` under `target/tmp`.
fn compare(name: &str, actual: &RgbaImage, stored: &str) -> Result<()> {
    let expected = image::open(stored)?.into_rgba8();
    if *actual == expected {
        return Ok(());
    }
    let (width, height) = (actual.width().max(expected.width()), actual.height().max(expected.height()));
    let differs = |x, y| actual.get_pixel_checked(x, y) != expected.get_pixel_checked(x, y);
    let difference = RgbaImage::from_fn(width, height, |x, y| Rgba([if differs(x, y) { 255 } else { 0 }, 0, 0, 255]));
    let path = |kind| Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.{kind}.png"));
    actual.save(path("actual"))?;
    difference.save(path("difference"))?;
    let message = format!("the pixels that differ from {stored} are red in {}", path("difference").display());
    Err(std::io::Error::other(message).into())
}

#[test]
fn triangle() -> Result<()> {
    let picture = snapshot_example::draw(tachylite_icd::entry(), 1.0)?;
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        picture.save(STORED)?;
    }
    compare("triangle", &picture, STORED)
}

#[test]
fn a_change_leaves_a_difference_image() -> Result<()> {
    let error =
        compare("dimmed", &snapshot_example::draw(tachylite_icd::entry(), 0.5)?, STORED).unwrap_err().to_string();
    let difference = image::open(error.split_once(" are red in ").expect("a path").1)?.into_rgba8();
    assert_eq!([difference[(0, 0)].0, difference[(32, 32)].0], [[0, 0, 0, 255], [255, 0, 0, 255]]);
    Ok(())
}
