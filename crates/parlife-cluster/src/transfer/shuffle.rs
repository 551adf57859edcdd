//! Taking cells from wherever they are to the ranks that should hold them.

use parlife_model::{Result, Span, SpanSink};

use super::batch::Batch;
use crate::partition::Partition;
use crate::ranks::{Cluster, Consensus, Tag};

/// The most batches that a rank may have in flight. It cannot get further ahead of its receivers.
const WINDOW: usize = 8;

impl Cluster {
    /// Sends the cells that each rank's `source` gives to the ranks whose blocks they lie in, and
    /// gives those that arrive here to `sink`, in any order. Collective.
    pub fn send_to_owners(
        &self,
        partition: &Partition,
        source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
        sink: &mut SpanSink<'_>,
    ) -> Result<()> {
        let route = |x, y| {
            let (rank, block) = partition.owner(x, y);
            (rank, block.right())
        };
        self.shuffle(source, route, sink)
    }

    /// Sends the cells that each rank's `source` gives to the ranks that `route` names, and gives
    /// the cells that arrive here to `sink`. `route` takes a cell, and also returns the column
    /// before which the rest of the row goes to the same rank. Collective.
    ///
    /// Loading is a shuffle in which only rank 0 has a source, and moving the cuts is one in which
    /// every rank has. A rank that has to wait receives meanwhile, so none can block another.
    pub(crate) fn shuffle(
        &self,
        source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
        route: impl Fn(u64, u64) -> (usize, u64),
        sink: &mut SpanSink<'_>,
    ) -> Result<()> {
        // Nobody may still be listening for the cells of an earlier shuffle.
        self.barrier();
        let mut shuffle = Shuffle {
            cluster: self,
            sink,
        };
        let mut batches: Vec<_> = (0..self.ranks).map(|_| Batch::default()).collect();
        source(&mut |span: Span<'_>| {
            let mut columns = span.extent().unwrap_or_default();
            while !columns.is_empty() {
                let (rank, right) = route(columns.start, span.y);
                let end = columns.end.min(right).min(columns.start + Batch::WIDEST);
                batches[rank].push(span, columns.start..end);
                if batches[rank].is_full(self.ranks) {
                    shuffle.send(rank, std::mem::take(&mut batches[rank]))?;
                }
                columns.start = end;
            }
            Ok(())
        })?;
        for (rank, batch) in batches.into_iter().enumerate() {
            if !batch.is_empty() {
                shuffle.send(rank, batch)?;
            }
        }
        let mut consensus = Consensus::new(self, Tag::Collective);
        shuffle.receive_until(|| consensus.is_reached())
    }
}

/// What ends a wait.
enum Event {
    Arrived(Batch),
    Done,
}

struct Shuffle<'a, 'b> {
    cluster: &'a Cluster,
    sink: &'a mut SpanSink<'b>,
}

impl Shuffle<'_, '_> {
    fn send(&mut self, rank: usize, batch: Batch) -> Result<()> {
        let cluster = self.cluster;
        cluster.stop_if_another_failed();
        if rank == cluster.rank {
            return self.deliver(batch);
        }
        cluster.send(rank, Tag::Shuffle, &batch);
        // One batch in for each batch out, so that a rank fills no faster than it empties.
        if let Some(batch) = cluster.try_receive(None, Tag::Shuffle) {
            self.deliver(batch)?;
        }
        self.receive_until(|| cluster.in_flight() < WINDOW)
    }

    fn receive_until(&mut self, mut done: impl FnMut() -> bool) -> Result<()> {
        let cluster = self.cluster;
        let mut next_event = || {
            if done() {
                return Some(Event::Done);
            }
            cluster.try_receive(None, Tag::Shuffle).map(Event::Arrived)
        };
        while let Event::Arrived(batch) = cluster.wait(&mut next_event) {
            self.deliver(batch)?;
        }
        Ok(())
    }

    fn deliver(&mut self, mut batch: Batch) -> Result<()> {
        while let Some(span) = batch.peek() {
            (self.sink)(span)?;
            batch.pop();
        }
        Ok(())
    }
}
