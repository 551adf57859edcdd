//! Solving the root of a jump.

use std::sync::{PoisonError, RwLock};
use std::time::Instant;

use parlife_model::circuit::CompiledRule;
use parlife_model::quadtree::{NodeId, Nodes, Square};
use parlife_model::{Result, Rule, Settings, machine};

use super::clipped::{Clip, Solution};
use super::kernel::Kernel;
use super::worker::{Scratch, Share, Task, Worker};
use crate::store::{Store, TableId};

/// The most nodes in a batch. More would push the batch's own lists out of the cache.
const LARGEST_BATCH: u64 = 1024;
/// The memory that each node of a batch calls for. A collection must keep thirteen more for it, and
/// their results, on each level.
const BYTES_PER_NODE_OF_A_BATCH: u64 = 1 << 17;

/// A rule, and the threads that apply it.
pub(crate) struct Solver {
    kernel: Kernel,
    counts_births: bool,
    /// One for each thread.
    scratch: Vec<Scratch>,
}

impl Solver {
    pub(crate) fn new(rule: Rule, settings: &Settings) -> Self {
        let threads = machine::usable_threads(settings.threads);
        Self {
            kernel: Kernel {
                rule: CompiledRule::new(rule),
                isa: settings.isa,
            },
            counts_births: settings.count_births,
            scratch: (0..threads).map(|_| Scratch::default()).collect(),
        }
    }

    /// The middle of `root` after a jump of so many generations, up to a quarter of its side.
    ///
    /// It fails when the store is full, or as stopped when the deadline has passed. It has then
    /// made some progress, and another call goes on from there.
    pub(crate) fn solve(
        &mut self,
        store: &mut RwLock<Store>,
        root: Square,
        jump: u64,
        clip: &mut Clip,
        deadline: Option<Instant>,
    ) -> Result<Solution> {
        for scratch in &mut self.scratch {
            scratch.reset(root.level);
        }
        let nodes = store.get_mut().unwrap_or_else(PoisonError::into_inner);
        nodes.prepare(jump, root.level)?;
        let square = nodes.quarters(root.level, root.node);
        let affordable = nodes.limit / BYTES_PER_NODE_OF_A_BATCH / self.scratch.len() as u64;
        let task = Task {
            store,
            kernel: &self.kernel,
            counts_births: self.counts_births,
            jump,
            batch_size: affordable.clamp(4, LARGEST_BATCH) as usize,
            deadline,
            waiting: 0.into(),
            interruption: Default::default(),
        };

        let (own, helpers) = self.scratch.split_first_mut().expect("there is a thread");
        let mut worker = Worker::new(&task, &mut own.tools, Share::ALONE);
        worker.helpers = helpers;
        let table = TableId::ending(jump, root.level);
        let corner = root.corner.moved(root.side() / 4, root.side() / 4);
        let outcome = worker.solve_clipped(table, square, corner, clip, &mut own.frames);
        drop(worker);
        outcome.map_err(|_| task.interruption.into_inner().expect("it has a reason"))
    }

    /// The nodes that the last call was working on. A collection gives them other numbers, so they
    /// are forgotten here.
    pub(crate) fn take_pending(&mut self) -> Vec<(TableId, NodeId)> {
        let pending = self.scratch.iter().flat_map(Scratch::pending).collect();
        for scratch in &mut self.scratch {
            scratch.reset(0);
        }
        pending
    }

    /// The cell updates that it has computed.
    pub(crate) fn work(&self) -> u128 {
        self.scratch.iter().map(|scratch| scratch.tools.work).sum()
    }
}
