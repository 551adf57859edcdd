//! Placing and moving the cuts between blocks, and taking cells to their owners.
//!
//! During a move each rank has two engines, the old one emptying and the new one filling. They
//! share one limit. A move cannot be undone, so one that only saves time is not begun unless it fits.

use std::cell::Cell;
use std::mem;

use parlife_model::engine::{Parcel, Part};
use parlife_model::{Rect, Result, Span, SpanSink, SpanSource};

use super::holding::Holding;
use super::state::ClusterEngine;
use crate::partition::Partition;

impl ClusterEngine {
    /// Gives the blocks the cells of rank 0's `source`.
    pub(super) fn load_from_root(&mut self, source: SpanSource<'_>) -> Result<()> {
        self.note_edit();
        let is_root = self.cluster.is_root();
        let source = |sink: &mut SpanSink<'_>| if is_root { source(sink) } else { Ok(()) };
        if self.is_placed {
            return self.insert_at_owners(source, &Cell::new(0));
        }
        self.is_placed = true;
        self.deal(source)?;
        let best = self.better_partition(&self.parts());
        self.move_cuts(best.unwrap_or_else(|| self.partition.clone()))
    }

    /// Takes in the first list of cells, before the cuts are placed.
    ///
    /// Nobody knows where the cells lie until rank 0 has read the last, and it can read them only
    /// once. So every rank makes an engine for the whole grid, and is *dealt* a scattered share of
    /// its parcels.
    fn deal(&mut self, source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>) -> Result<()> {
        let Holding::Block(mut engine) = self.create(self.grid.area())? else {
            unreachable!("only blocks have cuts to place");
        };
        let parcel_at = engine.parcels();
        let route = |x, y| {
            let parcel = parcel_at(x, y);
            (dealt_to(parcel, self.cluster.ranks()), parcel.right)
        };
        self.cluster
            .shuffle(source, route, &mut |span| engine.insert(span))?;
        engine.flush()?;
        self.holding = Holding::Block(engine);
        Ok(())
    }

    /// Inserts the cells from each rank's `source` into their owners' engines. These leave room for
    /// the bytes that are `still_held` where the cells come from.
    fn insert_at_owners(
        &mut self,
        source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
        still_held: &Cell<u64>,
    ) -> Result<()> {
        let mut insert = |span: Span<'_>| {
            let Holding::Block(block) = &mut self.holding else {
                unreachable!("an owner has a block");
            };
            block.set_aside(self.set_aside + still_held.get());
            block.insert(span)
        };
        self.cluster
            .send_to_owners(&self.partition, source, &mut insert)?;
        self.share_the_limit();
        match &mut self.holding {
            Holding::Block(block) => block.flush(),
            Holding::Nothing | Holding::Grid(_) => Ok(()),
        }
    }

    fn parts(&self) -> Vec<Part> {
        self.holding
            .block()
            .map(|block| block.parts())
            .unwrap_or_default()
    }

    /// Better cuts for all ranks' `parts`, if there are any.
    fn better_partition(&self, parts: &[Part]) -> Option<Partition> {
        self.cluster.better_partition(
            self.grid.area(),
            &self.partition,
            parts,
            self.stored_bytes(),
            self.settings.max_memory,
        )
    }

    /// Moves the cuts, if others would share the work better. Collective.
    pub fn rebalance(&mut self) -> Result<()> {
        // Under B0 a new engine is full from the start, so a move would need the memory twice.
        if !self.distribution.is_in_blocks() || self.rule.fills_empty_space() {
            return Ok(());
        }
        let parts = self.parts();
        let Some(partition) = self.better_partition(&parts) else {
            return Ok(());
        };
        if !self.has_room_to_move(&partition, &parts) {
            return Ok(());
        }
        drop(parts);
        self.done.moves += 1;
        self.move_cuts(partition)
    }

    /// Goes back to cuts that this engine had before, and keeps the cells. Collective.
    pub fn return_to(&mut self, partition: &Partition) -> Result<()> {
        if self.partition == *partition {
            return Ok(());
        }
        self.move_cuts(partition.clone())
    }

    /// Whether every rank can expect to stay within its limit on the way to `partition`.
    fn has_room_to_move(&self, partition: &Partition, parts: &[Part]) -> bool {
        if !self.distribution.needs_memory_watched() {
            return true;
        }
        let rank = self.cluster.rank();
        let mut sent = vec![0; self.cluster.ranks()];
        for part in parts {
            let (owner, _) = partition.owner(part.area.x, part.area.y);
            sent[owner] += part.bytes;
        }
        let kept = mem::take(&mut sent[rank]);
        let add = |a: Vec<u64>, b: Vec<u64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let gained = self.cluster.all_reduce(sent, add)[rank];

        // A rank may get all its new cells before it is rid of any. And up to half of the old
        // engine, its ships and the list of its parts, is freed only at the end.
        let old = self.own_usage().memory;
        let peak = gained + old.max(old / 2 + kept);
        // New tiles do not line up with the old, so there may be more of them.
        let needed = peak + peak / 4 + self.set_aside;
        !self.cluster.any(needed > self.settings.max_memory)
    }

    /// Empties the engine a part at a time into new ones, which reuse the memory.
    fn move_cuts(&mut self, partition: Partition) -> Result<()> {
        self.partition = partition;
        let areas = self.parts_in_order();
        let list_bytes = size_of_val(areas.as_slice()) as u64;
        let old = mem::replace(&mut self.holding, Holding::Nothing);
        self.start_empty()?;

        let still_held = Cell::new(0);
        let take_apart = |sink: &mut SpanSink<'_>| {
            if let Holding::Block(mut old) = old {
                for area in areas {
                    still_held.set(old.usage().memory + list_bytes);
                    old.take_part(area, sink)?;
                }
            }
            still_held.set(0);
            Ok(())
        };
        self.insert_at_owners(take_apart, &still_held)
    }

    /// The engine's parts, so that all new blocks fill together from top to bottom. In any other
    /// order, some rank would have most of its new tiles before it was rid of its old ones.
    fn parts_in_order(&self) -> Vec<Rect> {
        let mut areas: Vec<Rect> = self.parts().into_iter().map(|part| part.area).collect();
        areas.shrink_to_fit();
        areas.sort_by_cached_key(|area| {
            let (_, block) = self.partition.owner(area.x, area.y);
            let depth = (u128::from(area.y - block.y) << 64) / u128::from(block.height);
            (depth as u64, area.x)
        });
        areas
    }
}

/// Spreads the parcels of any line or rectangle evenly over the ranks, better than chance would.
fn dealt_to(parcel: Parcel, ranks: usize) -> usize {
    // 2^64 over the plastic number and over its square, which make a low-discrepancy lattice.
    const ACROSS: u64 = 0xC13F_A9A9_02A6_328F;
    const DOWN: u64 = 0x91E1_0DA5_C79E_7B1C;

    let across = parcel.column.wrapping_mul(ACROSS);
    let fraction = across.wrapping_add(parcel.row.wrapping_mul(DOWN));
    ((u128::from(fraction) * ranks as u128) >> 64) as usize
}
