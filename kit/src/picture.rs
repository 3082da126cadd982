//! Comparing pictures.

use anyhow::{Result, ensure};

/// 8-bit RGBA pixels. Its `save` writes a PNG.
pub type Picture = ::image::RgbaImage;

/// How far two pictures may differ.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    /// The largest difference allowed in any channel, out of 255.
    pub channel: u8,
    /// The share of pixels, from 0 to 1, that may differ by more: edges that two rasterisers cover differently.
    pub outliers: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    pub largest: u8,
    /// The share of pixels beyond [`Tolerance::channel`].
    pub outliers: f64,
}

impl Tolerance {
    pub const EXACT: Self = Self::new(0, 0.0);

    pub const fn new(channel: u8, outliers: f64) -> Self {
        Self { channel, outliers }
    }

    /// Gives an error that names the worst pixel if the pictures differ by too much.
    pub fn check(self, actual: &Picture, expected: &Picture) -> Result<Difference> {
        let (size, expected_size) = (actual.dimensions(), expected.dimensions());
        ensure!(size == expected_size, "the picture is {size:?}, not {expected_size:?}");
        let (mut largest, mut worst, mut count) = (0, (0, 0), 0);
        for ((x, y, a), b) in actual.enumerate_pixels().zip(expected.pixels()) {
            let difference = a.0.iter().zip(b.0).map(|(a, b)| a.abs_diff(b)).fold(0, u8::max);
            count += u32::from(difference > self.channel);
            if difference > largest {
                (largest, worst) = (difference, (x, y));
            }
        }
        let outliers = f64::from(count) / f64::from((size.0 * size.1).max(1));
        ensure!(
            outliers <= self.outliers,
            "{count} pixels ({:.3}%) differ by more than {}, and {:.3}% may; the worst, at {worst:?}, is {:?}, not {:?}",
            outliers * 100.0,
            self.channel,
            self.outliers * 100.0,
            actual[worst].0,
            expected[worst].0,
        );
        Ok(Difference { largest, outliers })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_limits_are_inclusive() {
        let black = Picture::new(2, 2);
        let mut spotted = black.clone();
        spotted[(1, 0)].0 = [0, 0, 0, 9];
        spotted[(0, 1)].0 = [2, 0, 0, 0];
        assert_eq!(Tolerance::new(2, 0.25).check(&spotted, &black).unwrap(), Difference { largest: 9, outliers: 0.25 });
        assert!(Tolerance::new(1, 0.25).check(&spotted, &black).unwrap_err().to_string().contains("at (1, 0)"));
        assert!(Tolerance::new(255, 1.0).check(&Picture::new(1, 4), &black).is_err());
    }
}
