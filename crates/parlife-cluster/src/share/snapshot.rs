//! Keeping a copy of the cells, to compare with or to go back to.

use std::cell::Cell;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parlife_model::packed::{pack, unpack};
use parlife_model::{Error, Result, SpanSink};

use super::Share;
use crate::layout::Layout;

/// One rank's part of a copy of the grid. It is packed, so it is smaller than an engine's tiles
/// and works with any engine.
pub struct Snapshot {
    layout: Layout,
    cells: Vec<u8>,
    counted_in: Copied,
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        self.counted_in
            .0
            .fetch_sub(self.cells.len() as u64, Relaxed);
    }
}

/// The size of all of a share's copies that still exist.
#[derive(Clone, Default)]
pub(super) struct Copied(Arc<AtomicU64>);

impl Copied {
    pub(super) fn bytes(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

impl Share {
    /// Keeps the engine from growing into the memory that the copies have taken.
    pub(super) fn leave_room_for_copies(&mut self) {
        if let Some(engine) = &mut self.engine {
            engine.set_aside(self.copied.bytes());
        }
    }

    /// A copy of the cells, if there is room for `copies` like it beside the engine and the earlier
    /// ones. If not, every rank gets the same [`ErrorKind::Memory`](parlife_model::ErrorKind::Memory), and the ranks may go on.
    pub fn snapshot(&self, copies: u64) -> Result<Snapshot> {
        let used = self.used_memory();
        let available = self.settings.max_memory;
        let mut kept = Kept {
            bytes: Vec::new(),
            room: available.saturating_sub(used) / copies,
            offered: 0,
        };
        pack(|sink| self.own_spans(self.grid.area(), sink), &mut kept)?;
        let lack = (kept.offered > kept.room).then_some((used + copies * kept.offered, available));
        if let Some((needed, available)) = self.cluster.all_reduce(lack, Option::max) {
            return Err(Error::memory(needed.into(), available));
        }
        kept.bytes.shrink_to_fit();
        self.copied.0.fetch_add(kept.offered, Relaxed);
        Ok(Snapshot {
            layout: self.layout.clone(),
            cells: kept.bytes,
            counted_in: self.copied.clone(),
        })
    }

    /// Whether the cells are those of the copy.
    pub fn matches(&mut self, snapshot: &Snapshot) -> Result<bool> {
        if self.layout != snapshot.layout {
            self.redistribute(snapshot.layout.clone())?;
        }
        let mut expected = Expected(Some(&snapshot.cells));
        pack(|sink| self.own_spans(self.grid.area(), sink), &mut expected)?;
        Ok(self.cluster.all_reduce(expected.0.is_some(), |a, b| a && b))
    }

    /// Replaces the cells with those of the copy.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.layout = snapshot.layout.clone();
        self.replace(|sink| unpack(snapshot.cells.as_slice(), sink))
    }

    /// Replaces the cells with those that each rank's `source` gives.
    pub fn replace(&mut self, source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>) -> Result<()> {
        self.rebuild(|share| {
            share.clear()?;
            if share.cluster.ranks == 1 {
                share.load(source)
            } else {
                share.send_to_owners(source, &Cell::default())
            }
        })
    }

    /// Kills every cell.
    pub fn clear(&mut self) -> Result<()> {
        self.engine = None;
        self.start_engine()
    }

    /// Gives rank 0's `sink` the cells of the copy, sorted by y and then x.
    pub fn for_each_span_of(&self, snapshot: &Snapshot, sink: &mut SpanSink<'_>) -> Result<()> {
        self.cluster.merge(
            &snapshot.layout,
            |sink| unpack(snapshot.cells.as_slice(), sink),
            sink,
        )
    }
}

/// Keeps bytes while there is room, and goes on counting them.
struct Kept {
    bytes: Vec<u8>,
    room: u64,
    offered: u64,
}

impl Write for Kept {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.offered += bytes.len() as u64;
        if self.offered <= self.room && self.offered > self.bytes.capacity() as u64 {
            let capacity = self.room.min(2 * self.offered) as usize;
            if self
                .bytes
                .try_reserve_exact(capacity - self.bytes.len())
                .is_err()
            {
                self.room = self.bytes.len() as u64;
            }
        }
        if self.offered <= self.room {
            self.bytes.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The bytes that should come next, or `None` once others have come.
struct Expected<'a>(Option<&'a [u8]>);

impl Write for Expected<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.and_then(|rest| rest.strip_prefix(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
