//! The recursion, a batch at a time.
//!
//! A node's sixteen grandchildren make nine overlapping nodes of the level below. Their results are
//! the state halfway. Those make four overlapping nodes, whose results are the quarters of the
//! node's own. For a partial result that the second half can reach alone, the first half only takes
//! the middles of the nine.
//!
//! A worker *claims* a node by leaving a mark in place of its result. A claim binds nobody. Another
//! worker first solves all that is unclaimed, and then solves what is claimed too, which leads it
//! down to the parts that the first has not reached yet. So no thread ever waits for a result, and
//! the marks that an interruption leaves behind do no harm.

use std::hint::select_unpredictable;

use parlife_model::U256;
use parlife_model::quadtree::{EMPTY, LEAF_SIDE, Leaf, NodeId, Quarters};
use parlife_threads::Team;

use super::kernel::{FULL, Squares};
use super::worker::{Frame, Interrupted, Outcome, Share, Worker};
use crate::store::{FIRST_MARK, LOWEST_BRANCH, TableId, UNCLAIMED};

/// Among three by three squares, the north-west one of each block of four.
pub(super) const BLOCKS: [usize; 4] = [0, 1, 3, 4];

/// Below this level a batch is over before other threads could join in.
const LOWEST_SHARED_LEVEL: u32 = 8;
/// The unsolved nodes that make it worth calling another thread.
const NODES_PER_WORKER: usize = 128;

impl Worker<'_> {
    /// Replaces `results` with those of `nodes`. `frames` has one for each level up to the table's.
    pub(super) fn results(
        &mut self,
        id: TableId,
        nodes: &[NodeId],
        results: &mut Vec<NodeId>,
        frames: &mut [Frame],
    ) -> Outcome {
        let table = self.store().table(id);
        let frame = &mut frames[id.level as usize];
        results.resize(nodes.len(), EMPTY);
        frame.places.resize(nodes.len(), 0);
        let mut count = 0;
        for (place, (&node, result)) in nodes.iter().zip(results.iter_mut()).enumerate() {
            *result = table.result(node);
            frame.places[count] = place as u32;
            count += usize::from(*result >= FIRST_MARK);
        }

        // A thread's mark may replace a result that another has just stored, which takes a second round.
        let mut is_any_unsolved = count > 0;
        while is_any_unsolved {
            let frame = &mut frames[id.level as usize];
            let mut unsolved = std::mem::take(&mut frame.unsolved);
            unsolved.clear();
            unsolved.extend(
                frame.places[..count]
                    .iter()
                    .map(|&place| nodes[place as usize]),
            );
            self.solve_with_helpers(id, &unsolved, frames)?;

            let table = self.store().table(id);
            let frame = &mut frames[id.level as usize];
            let mut highest = EMPTY;
            for (&place, &node) in frame.places.iter().zip(&unsolved) {
                results[place as usize] = table.result(node);
                highest = highest.max(results[place as usize]);
            }
            frame.unsolved = unsolved;
            is_any_unsolved = highest >= FIRST_MARK;
        }
        Ok(())
    }

    /// Solves the nodes, on several threads if they are many.
    fn solve_with_helpers(
        &mut self,
        id: TableId,
        nodes: &[NodeId],
        frames: &mut [Frame],
    ) -> Outcome {
        let is_worth_sharing =
            id.level >= LOWEST_SHARED_LEVEL && nodes.len() >= 2 * NODES_PER_WORKER;
        if self.helpers.is_empty() || !is_worth_sharing {
            return self.solve_all(id, nodes, frames);
        }
        let Ok(team) = Team::borrow(self.helpers.len()) else {
            self.helpers = &mut [];
            return self.solve_all(id, nodes, frames);
        };

        let task = self.task;
        let helpers = std::mem::take(&mut self.helpers);
        let workers = (helpers.len() + 1).min(nodes.len() / NODES_PER_WORKER);
        self.share = Share { index: 0, workers };
        team.in_place_scope(|scope| {
            for (scratch, index) in helpers.iter_mut().zip(1..workers) {
                scope.spawn(move |_| {
                    let mut helper =
                        Worker::new(task, &mut scratch.tools, Share { index, workers });
                    // The task has the reason for an interruption.
                    let _ = helper.solve_all(id, nodes, &mut scratch.frames);
                });
            }
            let _ = self.solve_all(id, nodes, frames);
            self.unlock();
        });
        self.lock();
        self.share = Share::ALONE;
        self.helpers = helpers;
        match task.interruption.get() {
            Some(_) => Err(Interrupted),
            None => Ok(()),
        }
    }

    /// Solves the nodes, among which some may be solved or come twice.
    fn solve_all(&mut self, id: TableId, nodes: &[NodeId], frames: &mut [Frame]) -> Outcome {
        if self.share.is_alone() {
            self.claim_and_solve(id, nodes, FIRST_MARK, frames)?;
            return Ok(());
        }
        // Workers that have the same list start at different places in it.
        let (earlier, later) = nodes.split_at(nodes.len() * self.share.index / self.share.workers);
        let mut is_any_claimed = self.claim_and_solve(id, later, UNCLAIMED, frames)?;
        is_any_claimed |= self.claim_and_solve(id, earlier, UNCLAIMED, frames)?;
        if is_any_claimed {
            self.claim_and_solve(id, nodes, FIRST_MARK, frames)?;
        }
        Ok(())
    }

    /// Solves the nodes whose marks are `lowest_mark` or more. Returns whether it passed over any
    /// that another worker has claimed.
    fn claim_and_solve(
        &mut self,
        id: TableId,
        mut nodes: &[NodeId],
        lowest_mark: NodeId,
        frames: &mut [Frame],
    ) -> Outcome<bool> {
        let own_mark = self.new_mark();
        let (below, frame) = frames.split_at_mut(id.level as usize);
        let frame = &mut frame[0];
        let mut has_passed_over = false;
        while !nodes.is_empty() {
            let table = self.store().table(id);
            frame
                .batch
                .resize(self.task.batch_size.min(nodes.len()), EMPTY);
            let mut count = 0;
            while count < frame.batch.len()
                && let Some(&node) = nodes.split_off_first()
            {
                let result = table.result(node);
                let is_open = (result >= FIRST_MARK) & (result != own_mark);
                let is_taken = is_open & (result >= lowest_mark);
                has_passed_over |= is_open & !is_taken;
                table.set_result(node, select_unpredictable(is_taken, own_mark, result));
                frame.batch[count] = node;
                count += usize::from(is_taken);
            }
            frame.batch.truncate(count);
            if count > 0 {
                self.solve_batch(id, frame, below)?;
                self.finish_batch(count)?;
            }
        }
        Ok(has_passed_over)
    }

    fn solve_batch(&mut self, id: TableId, frame: &mut Frame, below: &mut [Frame]) -> Outcome {
        let table = self.store().table(id);
        frame.squares.clear();
        frame
            .squares
            .extend(frame.batch.iter().map(|&node| *table.key(node)));

        if id.level == LOWEST_BRANCH {
            self.run_kernel(id, &frame.squares, [u16::MAX; LEAF_SIDE]);
            self.intern_leaves(&mut frame.results)?;
        } else {
            self.first_half(id, frame, below)?;
            frame.table_of_four = self.table_of_second_half(id);
            self.intern(frame.table_of_four, &frame.keys, &mut frame.four)?;
            self.results(frame.table_of_four, &frame.four, &mut frame.found, below)?;
            let level_below = TableId::full(id.level - 1);
            if self.task.counts_births {
                self.prefetch_births(level_below, frame);
            }
            self.intern(level_below, frame.found.as_chunks().0, &mut frame.results)?;
        }

        if self.task.counts_births {
            self.record_births(id, frame);
        }
        let table = self.store().table(id);
        for (&node, &result) in frame.batch.iter().zip(&frame.results) {
            table.set_result(node, result);
        }
        Ok(())
    }

    /// Asks for what [`Worker::record_births`] will read.
    fn prefetch_births(&self, level_below: TableId, frame: &Frame) {
        let first = self.store().table(level_below);
        for nine in frame.nine.as_chunks::<9>().0 {
            for place in BLOCKS {
                first.prefetch_births(nine[place]);
            }
        }
        let second = self.store().table(frame.table_of_four);
        for &node in &frame.four {
            second.prefetch_births(node);
        }
    }

    fn record_births(&self, id: TableId, frame: &Frame) {
        let store = self.store();
        let table = store.table(id);
        if id.level == LOWEST_BRANCH {
            for (&node, &births) in frame.batch.iter().zip(&self.tools.births) {
                table.set_births(node, births.into());
            }
            return;
        }
        let first = store.table(TableId::full(id.level - 1));
        let second = store.table(frame.table_of_four);
        let nines = frame.nine.as_chunks::<9>().0;
        for (index, four) in frame.four.as_chunks::<4>().0.iter().enumerate() {
            let mut births: U256 = four.iter().map(|&node| second.births(node)).sum();
            if let Some(nine) = nines.get(index) {
                births += BLOCKS
                    .iter()
                    .map(|&place| first.births(nine[place]))
                    .sum::<U256>();
            }
            table.set_births(frame.batch[index], births);
        }
    }

    /// Leaves the result of each square among the tools, and its births in the `counted` cells.
    pub(super) fn run_kernel(&mut self, id: TableId, squares: &[Quarters], counted: Leaf) {
        let task = self.task;
        let generations = if id.is_partial {
            TableId::remainder(task.jump, id.level) as usize
        } else {
            FULL
        };
        let (store, tools) = self.split();
        for &leaf in squares.as_flattened() {
            store.leaves().prefetch(leaf);
        }
        tools.leaves.resize(squares.len(), [0; LEAF_SIDE]);
        tools.births.resize(squares.len(), 0);
        tools.work += (squares.len() * generations * LEAF_SIDE * LEAF_SIDE) as u128;
        task.kernel.advance(Squares {
            leaves: store.leaves(),
            squares,
            generations,
            counted: task.counts_births.then_some(counted),
            results: &mut tools.leaves,
            births: &mut tools.births,
        });
    }

    pub(super) fn table_of_second_half(&self, id: TableId) -> TableId {
        if id.is_partial {
            TableId::ending(self.task.jump, id.level - 1)
        } else {
            TableId::full(id.level - 1)
        }
    }

    /// Takes the frame's squares halfway, and leaves the four squares of each one's second half as
    /// its keys.
    pub(super) fn first_half(
        &mut self,
        id: TableId,
        frame: &mut Frame,
        below: &mut [Frame],
    ) -> Outcome {
        let level_below = TableId::full(id.level - 1);
        let children = self.store().table(level_below);
        for &child in frame.squares.as_flattened() {
            children.prefetch(child);
        }
        let grandchildren = |square: &Quarters| square.map(|child| *children.key(child));
        frame.nine.clear();
        frame.four.clear();

        let half = 1 << (id.level - 3);
        if !id.is_partial || u128::from(TableId::remainder(self.task.jump, id.level)) > half {
            fill(&mut frame.keys, &frame.squares, |square| {
                five_between(grandchildren(square))
            });
            self.intern(level_below, &frame.keys, &mut frame.found)?;
            let between = frame.found.as_chunks().0;
            frame.nine.resize(9 * between.len(), EMPTY);
            for (index, nine) in frame.nine.as_chunks_mut().0.iter_mut().enumerate() {
                *nine = interleave(frame.squares[index], between[index]);
            }
            self.results(level_below, &frame.nine, &mut frame.found, below)?;
        } else {
            fill(&mut frame.keys, &frame.squares, |square| {
                let corners = grandchildren(square);
                interleave(corners, five_between(corners))
            });
            self.middles(id.level - 1, &mut frame.keys, &mut frame.found)?;
        }

        fill(&mut frame.keys, frame.found.as_chunks::<9>().0, |nine| {
            BLOCKS.map(|first| {
                [
                    nine[first],
                    nine[first + 1],
                    nine[first + 3],
                    nine[first + 4],
                ]
            })
        });
        Ok(())
    }

    /// Replaces `middles` with the middle of each square on `level`. It uses up the squares.
    fn middles(
        &mut self,
        level: u32,
        squares: &mut [Quarters],
        middles: &mut Vec<NodeId>,
    ) -> Outcome {
        let (store, tools) = self.split();
        if level == LOWEST_BRANCH {
            let middle =
                |square: &Quarters| middle_leaf(square.map(|leaf| store.leaves().key(leaf)));
            tools.leaves.clear();
            tools.leaves.extend(squares.iter().map(middle));
            return self.intern_leaves(middles);
        }
        let level_below = TableId::full(level - 1);
        let children = store.table(level_below);
        for &child in squares.as_flattened() {
            children.prefetch(child);
        }
        for square in squares.iter_mut() {
            *square = std::array::from_fn(|quarter| children.key(square[quarter])[3 - quarter]);
        }
        self.intern(level_below, squares, middles)
    }
}

/// Replaces `keys` with those that `make` gives for each item.
#[inline(always)]
fn fill<T, const N: usize>(
    keys: &mut Vec<Quarters>,
    items: &[T],
    make: impl Fn(&T) -> [Quarters; N],
) {
    keys.clear();
    keys.extend(items.iter().flat_map(make));
}

/// The squares to the north, to the west, in the middle, to the east and to the south of four others.
#[inline(always)]
fn five_between([a, b, c, d]: [Quarters; 4]) -> [Quarters; 5] {
    [
        [a[1], b[0], a[3], b[2]],
        [a[2], a[3], c[0], c[1]],
        [a[3], b[2], c[1], d[0]],
        [b[2], b[3], d[0], d[1]],
        [c[1], d[0], c[3], d[2]],
    ]
}

/// Three by three squares, row by row, from those in the corners and [those between](five_between).
#[inline(always)]
fn interleave<T>([a, b, c, d]: [T; 4], [north, west, middle, east, south]: [T; 5]) -> [T; 9] {
    [a, north, b, west, middle, east, c, south, d]
}

fn middle_leaf([a, b, c, d]: [&Leaf; 4]) -> Leaf {
    const HALF: usize = LEAF_SIDE / 2;

    let mut middle = [0; LEAF_SIDE];
    for y in 0..HALF {
        middle[y] = a[HALF + y] >> HALF | b[HALF + y] << HALF;
        middle[HALF + y] = c[y] >> HALF | d[y] << HALF;
    }
    middle
}
