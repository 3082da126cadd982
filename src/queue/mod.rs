//! Commands, their execution, queries and synchronisation.

mod transfer;

pub use transfer::Transfer;
