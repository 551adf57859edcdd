//! Rank 0's record of which tasks are still to do, and of results that came before their turn.

use std::collections::{BTreeMap, VecDeque};

use super::assignment::{Assignment, Delivery};

/// No task starts this far after the first that has no result yet. It bounds the results held.
pub(super) const MAX_LEAD: u64 = 1 << 20;

/// The most tasks in an assignment.
const LARGEST_ASSIGNMENT: u64 = 4096;

/// A task is open, then with a worker, then early if an earlier one has no result yet, and then delivered.
pub(super) struct Schedule<T> {
    /// The ranges that nobody has been given, as start and end.
    open: BTreeMap<u64, u64>,
    /// By the number of the first.
    early: BTreeMap<u64, Vec<T>>,
    /// The results that have been passed on.
    delivered: u64,
    tasks: u64,
    /// For each idle worker, its rank and how many tasks it might do in a time slice.
    idle: VecDeque<(usize, u64)>,
    workers: u64,
}

impl<T> Schedule<T> {
    pub(super) fn new(tasks: u64, workers_by_rank: &[usize]) -> Self {
        let ranks = workers_by_rank.iter().enumerate();
        let mut workers: Vec<_> = ranks
            .flat_map(|(rank, &count)| (0..count).map(move |worker| (worker, rank)))
            .collect();
        // Every rank's first worker comes before any rank's second, in case there are few tasks.
        workers.sort_unstable();
        let mut schedule = Self {
            open: BTreeMap::new(),
            early: BTreeMap::new(),
            delivered: 0,
            tasks,
            workers: workers.len() as u64,
            idle: workers.into_iter().map(|(_, rank)| (rank, 1)).collect(),
        };
        schedule.reopen(0..tasks);
        schedule
    }

    /// The number of results that have been passed on.
    pub(super) fn delivered(&self) -> u64 {
        self.delivered
    }

    pub(super) fn is_finished(&self) -> bool {
        self.delivered == self.tasks
    }

    /// The earliest open tasks, and a rank with a worker free to do them.
    pub(super) fn next_assignment(&mut self) -> Option<(usize, Assignment)> {
        let horizon = self.delivered.saturating_add(MAX_LEAD);
        let first = self
            .open
            .first_entry()
            .filter(|first| *first.key() < horizon)?;
        let (rank, capacity) = self.idle.pop_front()?;
        let (start, end) = first.remove_entry();
        // Assignments shrink towards the end, so that the workers finish together.
        let size = capacity.min((self.tasks - start).div_ceil(2 * self.workers));
        let cut = (start + size).min(end).min(horizon);
        self.reopen(cut..end);
        Some((rank, start..cut))
    }

    pub(super) fn record(
        &mut self,
        rank: usize,
        Delivery {
            assignment,
            results,
        }: Delivery<T>,
    ) {
        let done = results.len() as u64;
        self.reopen(assignment.start + done..assignment.end);
        self.early.insert(assignment.start, results);
        self.idle
            .push_back((rank, (2 * done).min(LARGEST_ASSIGNMENT)));
    }

    /// The results whose turn it is, with the number of the first.
    pub(super) fn next_results(&mut self) -> Option<(u64, Vec<T>)> {
        let first = self.delivered;
        let results = self.early.remove(&first)?;
        self.delivered += results.len() as u64;
        Some((first, results))
    }

    fn reopen(&mut self, tasks: Assignment) {
        if !tasks.is_empty() {
            self.open.insert(tasks.start, tasks.end);
        }
    }
}
