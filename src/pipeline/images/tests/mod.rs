//! Runs image instructions in their generic and specialised forms, and compares them with the model.

mod harness;
mod model;
mod sampling;
mod storage;
