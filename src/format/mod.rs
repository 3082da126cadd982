//! One table with a row for each format, and what is derived from it.
