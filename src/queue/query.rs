//! Occlusion queries and timestamps.

use ash::vk::QueryResultFlags;
use std::{
    ops::Range,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Instant,
};

/// No count of samples or nanoseconds gets this far.
const UNAVAILABLE: u64 = u64::MAX;

/// The results of queries. Clones share them.
#[derive(Clone)]
pub struct QueryPool(Arc<[AtomicU64]>);

/// Consecutive queries of a pool.
#[derive(Clone)]
pub struct Queries {
    pool: QueryPool,
    range: Range<usize>,
}

impl QueryPool {
    pub fn new(count: u32) -> QueryPool {
        QueryPool((0..count).map(|_| AtomicU64::new(UNAVAILABLE)).collect())
    }

    pub fn queries(&self, first: u32, count: u32) -> Queries {
        Queries { pool: self.clone(), range: first as usize..first as usize + count as usize }
    }
}

/// Nanoseconds since the first timestamp.
pub(super) fn timestamp() -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_nanos() as u64 + 1
}

impl Queries {
    fn slots(&self) -> &[AtomicU64] {
        &self.pool.0[self.range.clone()]
    }

    pub fn reset(&self) {
        self.slots().iter().for_each(|slot| slot.store(UNAVAILABLE, Ordering::Release));
    }

    /// With multiview a query takes a slot for each view, and the first may hold the whole result.
    pub(super) fn finish(&self, value: u64, views: usize) {
        for (view, slot) in self.pool.0[self.range.start..].iter().take(views).enumerate() {
            slot.store(if view == 0 { value } else { 0 }, Ordering::Release);
        }
    }

    pub fn are_available(&self) -> bool {
        self.slots().iter().all(|slot| slot.load(Ordering::Acquire) != UNAVAILABLE)
    }

    /// Gives `store` each number of the results, with its offset. True if all were available.
    pub fn report(&self, stride: u64, flags: QueryResultFlags, mut store: impl FnMut(u64, &[u8])) -> bool {
        let width = if flags.contains(QueryResultFlags::TYPE_64) { 8 } else { 4 };
        let mut complete = true;
        for (index, slot) in (0..).zip(self.slots()) {
            let result = Some(slot.load(Ordering::Acquire)).filter(|&value| value != UNAVAILABLE);
            if result.is_some() || flags.contains(QueryResultFlags::PARTIAL) {
                store(index * stride, &result.unwrap_or(0).to_le_bytes()[..width]);
            }
            if flags.contains(QueryResultFlags::WITH_AVAILABILITY) {
                store(index * stride + width as u64, &u64::from(result.is_some()).to_le_bytes()[..width]);
            }
            complete &= result.is_some();
        }
        complete
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_available_results_are_written() {
        let pool = QueryPool::new(3);
        pool.queries(0, 1).finish(7, 2);
        let mut words = [9u32; 6];
        let store = |offset, bytes: &[u8]| words[offset as usize / 4] = bytemuck::pod_read_unaligned(bytes);
        assert!(!pool.queries(0, 3).report(8, QueryResultFlags::WITH_AVAILABILITY, store));
        assert_eq!(words, [7, 1, 0, 1, 9, 0]);
        assert!(pool.queries(0, 2).are_available());
        pool.queries(1, 1).reset();
        assert!(!pool.queries(0, 2).are_available());
    }
}
