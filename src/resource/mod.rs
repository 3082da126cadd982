//! Memory, image layouts, descriptors and heaps, as plain data.
