//! Rank 0's record of which tasks are still to do, and of results that came before their turn.

use std::collections::{BTreeMap, VecDeque};

use super::{Batch, Order};

/// No task starts this far after the first that has no result yet. It bounds the results held.
pub(super) const LEAD: u64 = 1 << 20;

/// The most tasks in an order.
const LARGEST_ORDER: u64 = 4096;

pub(super) struct Ledger<T> {
    /// The ranges that nobody has been given, as start and end.
    open: BTreeMap<u64, u64>,
    /// By the number of the first.
    early: BTreeMap<u64, Vec<T>>,
    /// The results that have been passed on.
    delivered: u64,
    tasks: u64,
    /// For each idle worker, its rank and how many tasks it might do in a shift.
    idle: VecDeque<(usize, u64)>,
    workers: u64,
}

impl<T> Ledger<T> {
    pub(super) fn new(tasks: u64, workers_by_rank: &[usize]) -> Self {
        let ranks = workers_by_rank.iter().enumerate();
        let mut seats: Vec<_> = ranks
            .flat_map(|(rank, &workers)| (0..workers).map(move |seat| (seat, rank)))
            .collect();
        // Every rank's first worker comes before any rank's second, in case there are few tasks.
        seats.sort_unstable();
        Self {
            open: (tasks > 0).then_some((0, tasks)).into_iter().collect(),
            early: BTreeMap::new(),
            delivered: 0,
            tasks,
            workers: seats.len() as u64,
            idle: seats.into_iter().map(|(_, rank)| (rank, 1)).collect(),
        }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.delivered == self.tasks
    }

    /// The earliest open tasks, and a rank with a worker free to do them.
    pub(super) fn next_order(&mut self) -> Option<(usize, Order)> {
        let horizon = self.delivered.saturating_add(LEAD);
        let first = self
            .open
            .first_entry()
            .filter(|first| *first.key() < horizon)?;
        let (rank, appetite) = self.idle.pop_front()?;
        let (start, end) = first.remove_entry();
        // Orders shrink towards the end, so that the workers finish together.
        let size = appetite.min((self.tasks - start).div_ceil(2 * self.workers));
        let cut = (start + size).min(end).min(horizon);
        self.reopen(cut..end);
        Some((rank, start..cut))
    }

    pub(super) fn record(&mut self, rank: usize, Batch { order, results }: Batch<T>) {
        let done = results.len() as u64;
        self.reopen(order.start + done..order.end);
        self.early.insert(order.start, results);
        self.idle.push_back((rank, (2 * done).min(LARGEST_ORDER)));
    }

    /// The results whose turn it is, with the number of the first.
    pub(super) fn next_results(&mut self) -> Option<(u64, Vec<T>)> {
        let first = self.delivered;
        let results = self.early.remove(&first)?;
        self.delivered += results.len() as u64;
        Some((first, results))
    }

    fn reopen(&mut self, tasks: Order) {
        if !tasks.is_empty() {
            self.open.insert(tasks.start, tasks.end);
        }
    }
}
