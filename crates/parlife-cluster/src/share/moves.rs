//! Moving the cuts between blocks, and the cells to their new owners.
//!
//! During a move each rank has two engines, the old one emptying and the new one filling. They
//! share one limit. A move cannot be undone, so one that only saves time is not begun unless it fits.

use std::cell::Cell;

use parlife_model::engine::Part;
use parlife_model::{Rect, Result, SpanSink};

use super::{Held, Share};
use crate::layout::Layout;

impl Share {
    pub(super) fn loads(&self) -> Vec<Part> {
        self.engine
            .as_ref()
            .and_then(Held::block)
            .map(|engine| engine.parts())
            .unwrap_or_default()
    }

    /// Better cuts for all ranks' `loads`, if there are any.
    pub(super) fn plan(&self, loads: &[Part]) -> Option<Layout> {
        self.cluster.plan(
            self.grid.area(),
            &self.layout,
            loads,
            self.stored_bytes(),
            self.settings.max_memory,
        )
    }

    /// Moves the cuts, if others would share the work better.
    pub fn rebalance(&mut self) -> Result<()> {
        // Under B0 a new engine is full from the start, so a move would need the memory twice.
        if self.uncut || self.rule.fills_empty_space() {
            return Ok(());
        }
        let loads = self.loads();
        let Some(layout) = self.plan(&loads) else {
            return Ok(());
        };
        if !self.has_room_to_move(&layout, &loads) {
            return Ok(());
        }
        drop(loads);
        self.done.moves += 1;
        self.redistribute(layout)
    }

    /// Whether every rank can expect to stay within its limit on the way to `layout`.
    fn has_room_to_move(&self, layout: &Layout, loads: &[Part]) -> bool {
        if self.is_on_device() {
            return true;
        }
        let rank = self.cluster.rank;
        let mut sent = vec![0; self.cluster.ranks];
        for load in loads {
            let (owner, _) = layout.owner(load.area.x, load.area.y);
            sent[owner] += load.bytes;
        }
        let kept = std::mem::take(&mut sent[rank]);
        let add = |a: Vec<u64>, b: Vec<u64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        let gained = self.cluster.all_reduce(sent, add)[rank];

        // A rank may get all its new cells before it is rid of any. And up to half of the old
        // engine, its ships and the list of its parts, is freed only at the end.
        let old = self.memory();
        let peak = gained + old.max(old / 2 + kept);
        // New tiles do not line up with the old, so there may be more of them.
        let needed = peak + peak / 4 + self.copied.bytes();
        self.cluster
            .all_reduce(needed <= self.settings.max_memory, |a, b| a && b)
    }

    pub(super) fn redistribute(&mut self, layout: Layout) -> Result<()> {
        self.check_intact()?;
        self.rebuild(|share| share.move_cells(layout))
    }

    /// Empties the engine a part at a time into new ones, which reuse the memory.
    fn move_cells(&mut self, layout: Layout) -> Result<()> {
        self.layout = layout;
        let parts = self.parts_in_order();
        let list_bytes = size_of_val(parts.as_slice()) as u64;
        let old = self.engine.take();
        let held = Cell::new(0);
        self.start_engine()?;

        let take_apart = |sink: &mut SpanSink<'_>| {
            if let Some(Held::Block(mut old)) = old {
                for part in parts {
                    held.set(old.usage().memory + list_bytes);
                    old.take_part(part, sink)?;
                }
            }
            held.set(0);
            Ok(())
        };
        self.send_to_owners(take_apart, &held)
    }

    /// The engine's parts, so that all new blocks fill together from top to bottom. In any other
    /// order, some rank would have most of its new tiles before it was rid of its old ones.
    fn parts_in_order(&self) -> Vec<Rect> {
        let mut parts: Vec<Rect> = self.loads().into_iter().map(|load| load.area).collect();
        parts.shrink_to_fit();
        parts.sort_by_cached_key(|part| {
            let (_, block) = self.layout.owner(part.x, part.y);
            let depth = (u128::from(part.y - block.y) << 64) / u128::from(block.height);
            (depth as u64, part.x)
        });
        parts
    }
}
