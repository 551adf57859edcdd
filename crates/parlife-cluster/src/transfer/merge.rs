//! Bringing all ranks' cells to rank 0 in order, a batch at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use parlife_model::{Error, Result, Span, SpanSink};

use super::batch::Batch;
use crate::partition::Partition;
use crate::ranks::{Cluster, Tag};

/// The most batches that a rank sends before rank 0 has asked for them.
const WINDOW: usize = 2;

impl Cluster {
    /// Merges the sorted spans that each rank's `source` gives, which lie in its block, into rank
    /// 0's `sink`. Rank 0 holds one batch from each rank. An error from `sink` ends the merge
    /// early and leaves the ranks in step, so the caller may go on. Collective.
    pub fn merge(
        &self,
        partition: &Partition,
        source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>,
        sink: &mut SpanSink<'_>,
    ) -> Result<()> {
        if !self.is_root() {
            return self.stream_to_root(source);
        }
        let mut merge = Merge {
            cluster: self,
            streams: Vec::new(),
            next_rows: BinaryHeap::new(),
        };
        for rank in self.others() {
            let left = partition.block(rank).map_or(0, |block| block.x);
            merge.streams.push(self.receive(rank, Tag::Merge));
            merge.schedule(rank, left);
        }
        // Rank 0's block is the top-left one, so in any row its cells come first.
        let own = source(&mut |span| {
            merge.give_rows_before(span.y, sink)?;
            sink(span)
        });
        let result = own.and_then(|()| merge.give_rows_before(u64::MAX, sink));
        merge.finish();
        result
    }

    /// Sends batches until there are no more or rank 0 has had enough, and then an empty one.
    fn stream_to_root(&self, source: impl FnOnce(&mut SpanSink<'_>) -> Result<()>) -> Result<()> {
        let send = |batch: Batch| {
            self.send(0, Tag::Merge, &batch);
            self.wait_for_sends(WINDOW - 1);
        };
        let mut batch = Batch::default();
        let mut is_cancelled = false;
        let result = source(&mut |span: Span<'_>| {
            let columns = span.extent().unwrap_or_default();
            for x in columns.clone().step_by(Batch::WIDEST as usize) {
                batch.push(span, x..columns.end.min(x + Batch::WIDEST));
                if batch.is_full(self.ranks) {
                    send(std::mem::take(&mut batch));
                    is_cancelled = self.try_receive::<()>(Some(0), Tag::Merge).is_some();
                }
                if is_cancelled {
                    // Any error stops the source.
                    return Err(Error::stopped());
                }
            }
            Ok(())
        });
        if !is_cancelled {
            result?;
        }
        if !batch.is_empty() {
            send(batch);
        }
        send(Batch::default());
        if !is_cancelled {
            self.receive::<()>(0, Tag::Merge);
        }
        self.wait_for_sends(0);
        Ok(())
    }
}

struct Merge<'a> {
    cluster: &'a Cluster,
    /// The batch in hand from each rank but 0.
    streams: Vec<Batch>,
    /// For each rank with cells still to come: their next row, its block's left side, and itself.
    next_rows: BinaryHeap<Reverse<(u64, u64, usize)>>,
}

impl Merge<'_> {
    fn schedule(&mut self, rank: usize, left: u64) {
        if let Some(span) = self.streams[rank - 1].peek() {
            self.next_rows.push(Reverse((span.y, left, rank)));
        }
    }

    fn give_rows_before(&mut self, end: u64, sink: &mut SpanSink<'_>) -> Result<()> {
        while let Some(&Reverse((y, left, rank))) = self.next_rows.peek()
            && y < end
        {
            self.next_rows.pop();
            let batch = &mut self.streams[rank - 1];
            while let Some(span) = batch.peek().filter(|span| span.y == y) {
                sink(span)?;
                batch.pop();
                if batch.is_empty() {
                    *batch = self.cluster.receive(rank, Tag::Merge);
                }
            }
            self.schedule(rank, left);
        }
        Ok(())
    }

    /// Tells the others that no more is wanted, and reads what they have sent meanwhile.
    fn finish(self) {
        for rank in self.cluster.others() {
            self.cluster.send(rank, Tag::Merge, &());
        }
        for (rank, mut batch) in self.cluster.others().zip(self.streams) {
            while !batch.is_empty() {
                batch = self.cluster.receive(rank, Tag::Merge);
            }
        }
        self.cluster.wait_for_sends(0);
    }
}
