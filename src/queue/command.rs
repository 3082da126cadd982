//! What a command buffer holds.

use super::{Queries, Signal, Transfer};
use crate::{
    pipeline::Stage,
    raster::{Clear, DrawRange, DrawState, Rendering},
    resource::Bindings,
};
use ash::vk;
use std::sync::Arc;

pub type Commands = Arc<Vec<Command>>;

/// Commands run one after another, each to its end, except for the draws and clears of one rendering.
pub enum Command {
    Transfer(Box<Transfer>),
    Dispatch {
        stage: Arc<Stage>,
        bindings: Bindings,
        groups: Groups,
    },
    BeginRendering(Box<Rendering>),
    EndRendering,
    /// For the later draws of this list.
    SetDrawState(DrawState),
    Draw(DrawRange),
    DrawIndirect(IndirectDraws),
    Clear(Clear),
    /// Only matters inside a rendering, and to compressed images.
    Barrier,
    SetEvent(Signal, bool),
    WaitEvent(Signal),
    ResetQueries(Queries),
    BeginOcclusionQuery,
    EndOcclusionQuery(Queries),
    WriteTimestamp(Queries),
    CopyQueries {
        queries: Queries,
        address: u64,
        stride: u64,
        flags: vk::QueryResultFlags,
    },
    Execute(Commands),
}

const _: () = assert!(size_of::<Command>() <= 72, "a list holds thousands of draws");

/// The workgroups of a dispatch.
#[derive(Clone, Copy)]
pub enum Groups {
    Direct {
        base: [u32; 3],
        count: [u32; 3],
    },
    /// The address of the three counts.
    Indirect(u64),
}

/// Draws whose ranges are read when they run.
#[derive(Clone, Copy)]
pub struct IndirectDraws {
    pub indexed: bool,
    pub address: u64,
    pub stride: u32,
    pub count: u32,
    /// The address of a number that may lower `count`.
    pub count_address: Option<u64>,
}
