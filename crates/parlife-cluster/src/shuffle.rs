//! Taking cells from wherever they are to the ranks that should hold them.

use parlife_model::{Result, Span, SpanSink};

use crate::Cluster;
use crate::batch::Batch;
use crate::collective::Silence;
use crate::message::Tag;

/// The most batches that a rank may have in flight. It cannot get further ahead of its receivers.
const WINDOW: usize = 8;

impl Cluster {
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
        for (rank, batch) in batches
            .into_iter()
            .enumerate()
            .filter(|(_, batch)| batch.peek().is_some())
        {
            shuffle.send(rank, batch)?;
        }
        let mut silence = Silence::new(self, Tag::Collective);
        shuffle.receive_until(|| silence.has_fallen())
    }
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
        let mut next = || {
            if done() {
                Some(None)
            } else {
                cluster.try_receive(None, Tag::Shuffle).map(Some)
            }
        };
        while let Some(batch) = cluster.wait(&mut next) {
            self.deliver(batch)?;
        }
        Ok(())
    }

    fn deliver(&mut self, mut batch: Batch) -> Result<()> {
        while let Some(span) = batch.peek() {
            (self.sink)(span)?;
            batch.skip();
        }
        Ok(())
    }
}
