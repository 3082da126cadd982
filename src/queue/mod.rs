//! Commands, their execution, queries and synchronisation.

mod command;
mod execute;
mod query;
mod sync;
mod thread;
mod transfer;

pub use command::{Command, Commands, Groups, IndirectDraws};
pub use query::{Queries, QueryPool};
pub use sync::{Monitor, Signal, WaitError};
pub use thread::{Queue, Submission, describe_panic};
pub use transfer::Transfer;
