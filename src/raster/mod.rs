//! Primitive batches, clipping, set-up, binning and tiles.
