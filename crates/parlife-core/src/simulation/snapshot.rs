//! A copy of one rank's cells, to compare with or to go back to.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parlife_cluster::Partition;
use parlife_model::packed::{pack, unpack};
use parlife_model::{Quadtree, Result, SpanSink};

/// One rank's part of a copy of the grid. It works with any engine.
pub(super) struct Snapshot {
    /// The cuts that it was taken with, on a cluster.
    pub(super) partition: Option<Partition>,
    pub(super) content: Content,
    account: SnapshotAccount,
}

pub(super) enum Content {
    /// These bytes are fewer than an engine's tiles take.
    Packed(Vec<u8>),
    /// From an engine that holds one.
    Tree(Quadtree),
}

impl Snapshot {
    pub(super) fn new(
        content: Content,
        partition: Option<Partition>,
        account: &SnapshotAccount,
    ) -> Self {
        let snapshot = Self {
            partition,
            content,
            account: account.clone(),
        };
        account.0.fetch_add(snapshot.bytes(), Relaxed);
        snapshot
    }

    fn bytes(&self) -> u64 {
        match &self.content {
            Content::Packed(bytes) => bytes.len() as u64,
            Content::Tree(tree) => tree.memory(),
        }
    }

    /// Gives its cells, sorted by y and then x.
    pub(super) fn for_each_span(&self, sink: &mut SpanSink<'_>) -> Result<()> {
        match &self.content {
            Content::Packed(bytes) => unpack(bytes.as_slice(), sink),
            Content::Tree(tree) => tree.for_each_span(tree.bounds().unwrap_or_default(), sink),
        }
    }
}

impl Drop for Snapshot {
    fn drop(&mut self) {
        self.account.0.fetch_sub(self.bytes(), Relaxed);
    }
}

/// Whether the sorted cells that `source` gives are those that were packed into `bytes`.
pub(super) fn matches_packed(
    bytes: &[u8],
    source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
) -> Result<bool> {
    let mut comparison = Comparison { rest: Some(bytes) };
    pack(source, &mut comparison)?;
    Ok(comparison.rest.is_some())
}

/// The size of all of a simulation's snapshots that still exist.
#[derive(Clone, Default)]
pub(super) struct SnapshotAccount(Arc<AtomicU64>);

impl SnapshotAccount {
    pub(super) fn bytes(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

/// A packed snapshot that may not have fitted. It keeps bytes while there is room, and goes on counting them.
pub(super) struct Draft {
    bytes: Vec<u8>,
    room: u64,
    /// The bytes of the whole snapshot.
    pub(super) size: u64,
}

impl Draft {
    /// Packs the sorted cells that `source` gives into `room` bytes at most.
    pub(super) fn new(
        room: u64,
        source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
    ) -> Result<Self> {
        let mut draft = Self {
            bytes: Vec::new(),
            room,
            size: 0,
        };
        pack(source, &mut draft)?;
        Ok(draft)
    }

    pub(super) fn fits(&self) -> bool {
        self.size <= self.room
    }

    /// The content, of a draft that fits.
    pub(super) fn finish(mut self) -> Content {
        self.bytes.shrink_to_fit();
        Content::Packed(self.bytes)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.size += bytes.len() as u64;
        if self.fits() && self.size > self.bytes.capacity() as u64 {
            let capacity = self.room.min(2 * self.size) as usize;
            if self
                .bytes
                .try_reserve_exact(capacity - self.bytes.len())
                .is_err()
            {
                self.room = self.bytes.len() as u64;
            }
        }
        if self.fits() {
            self.bytes.extend_from_slice(bytes);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Compares what is written with some bytes.
struct Comparison<'a> {
    /// The bytes that should come next, or `None` once others have come.
    rest: Option<&'a [u8]>,
}

impl Write for Comparison<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.rest = self.rest.and_then(|rest| rest.strip_prefix(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
