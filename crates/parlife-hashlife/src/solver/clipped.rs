//! The part of a result that lies inside a rectangle, and the births there.
//!
//! A torus is solved as a plane that is tiled with copies of it, but only one copy is wanted, and its
//! edges cut through nodes. Those nodes are taken apart here, one by one. All others go to the batches.

use std::ops::Range;

use parlife_model::quadtree::{EMPTY, LEAF_SIDE, Leaf, NodeId, Point, Quarters};
use parlife_model::{Error, U256, low_bits};
use rustc_hash::FxHashMap;

use super::batch::BLOCKS;
use super::worker::{Frame, Outcome, Worker};
use crate::store::{LOWEST_BRANCH, TableId};

/// What a [`Clip`] takes to remember a node, in a map that may be half empty.
const BYTES_PER_CUT_NODE: u64 = 160;

/// A result and the births on the way to it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Solution {
    pub(crate) result: NodeId,
    pub(crate) births: U256,
}

/// The cells that are wanted of one jump, and what has been found along their edges so far.
pub(crate) struct Clip {
    columns: Range<i128>,
    rows: Range<i128>,
    /// An edge cuts all squares of a level in the same place, so it is enough to know which cut.
    known: FxHashMap<(TableId, Quarters, [bool; 4]), Solution>,
}

impl Clip {
    pub(crate) fn new(columns: Range<i128>, rows: Range<i128>) -> Self {
        Self {
            columns,
            rows,
            known: FxHashMap::default(),
        }
    }

    /// Call it when nodes get new numbers.
    pub(crate) fn forget(&mut self) {
        self.known = FxHashMap::default();
    }
}

impl Worker<'_> {
    /// Solves a square inside the clip. The corner of its result is at `corner`.
    pub(super) fn solve_clipped(
        &mut self,
        id: TableId,
        square: Quarters,
        corner: Point,
        clip: &mut Clip,
        frames: &mut [Frame],
    ) -> Outcome<Solution> {
        let side = 1 << (id.level - 1);
        let inside = |wanted: &Range<i128>, start: i128| {
            (wanted.start - start).clamp(0, side)..(wanted.end - start).clamp(0, side)
        };
        let (columns, rows) = (
            inside(&clip.columns, corner.x),
            inside(&clip.rows, corner.y),
        );
        if square == [EMPTY; 4] || columns.is_empty() || rows.is_empty() {
            return Ok(Solution::default());
        }
        let cuts = [
            columns.start > 0,
            columns.end < side,
            rows.start > 0,
            rows.end < side,
        ];
        if cuts == [false; 4] {
            return self.solve_whole(id, square, frames);
        }
        if let Some(&solution) = clip.known.get(&(id, square, cuts)) {
            return Ok(solution);
        }
        let solution = if id.level == LOWEST_BRANCH {
            self.solve_masked(id, square, mask(columns, rows))?
        } else {
            self.solve_by_quarters(id, square, corner, clip, frames)?
        };
        clip.known.insert((id, square, cuts), solution);
        let limit = self.store().limit;
        if clip.known.len() as u64 * BYTES_PER_CUT_NODE > limit / 4 {
            return Err(self.task.interrupt(Error::past_limit(limit)));
        }
        self.finish_batch(1)?;
        Ok(solution)
    }

    fn solve_whole(
        &mut self,
        id: TableId,
        square: Quarters,
        frames: &mut [Frame],
    ) -> Outcome<Solution> {
        let (mut node, mut result) = (Vec::new(), Vec::new());
        self.intern(id, &[square], &mut node)?;
        self.results(id, &node, &mut result, frames)?;
        Ok(Solution {
            result: result[0],
            births: self.store().table(id).births(node[0]),
        })
    }

    fn solve_masked(&mut self, id: TableId, square: Quarters, mask: Leaf) -> Outcome<Solution> {
        self.run_kernel(id, &[square], mask);
        for (row, mask) in self.tools.leaves[0].iter_mut().zip(mask) {
            *row &= mask;
        }
        let mut result = Vec::new();
        self.intern_leaves(&mut result)?;
        Ok(Solution {
            result: result[0],
            births: self.tools.births[0].into(),
        })
    }

    fn solve_by_quarters(
        &mut self,
        id: TableId,
        square: Quarters,
        corner: Point,
        clip: &mut Clip,
        frames: &mut [Frame],
    ) -> Outcome<Solution> {
        let (below, frame) = frames.split_at_mut(id.level as usize);
        let frame = &mut frame[0];
        frame.squares.clear();
        frame.squares.push(square);
        self.first_half(id, frame, below)?;

        let first = TableId::full(id.level - 1);
        let second = self.table_of_second_half(id);
        let half = 1 << (id.level - 2);
        let mut quarters = [EMPTY; 4];
        let mut births = U256::ZERO;
        for (index, quarter) in quarters.iter_mut().enumerate() {
            let corner = corner.moved(half * (index % 2) as i128, half * (index / 2) as i128);
            // Births are counted in a square that moves, and the clip moves with it.
            if self.task.counts_births
                && let Some(&node) = frame.nine.get(BLOCKS[index])
            {
                let earlier = *self.store().table(first).key(node);
                births += self
                    .solve_clipped(first, earlier, corner, clip, below)?
                    .births;
            }
            let solution = self.solve_clipped(second, frame.keys[index], corner, clip, below)?;
            *quarter = solution.result;
            births += solution.births;
        }
        self.intern(first, &[quarters], &mut frame.results)?;
        Ok(Solution {
            result: frame.results[0],
            births,
        })
    }
}

/// The leaf in which these cells are alive.
fn mask(columns: Range<i128>, rows: Range<i128>) -> Leaf {
    let row = low_bits(columns.end as u64) & !low_bits(columns.start as u64);
    let mut mask = [0; LEAF_SIDE];
    mask[rows.start as usize..rows.end as usize].fill(row as u16);
    mask
}
