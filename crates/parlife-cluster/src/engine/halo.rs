//! The exchange of borders between neighbouring blocks.

use std::ops::Range;
use std::time::{Duration, Instant};

use parlife_model::engine::{Exchange, Patch};
use parlife_model::{Axis, Edges, Grid, Rect, Result};

use super::message::HaloMessage;
use crate::partition::Partition;
use crate::ranks::{Cluster, Tag};

/// The most patches in a message, which keeps one to a few megabytes however long the border is.
const PATCHES_PER_MESSAGE: usize = 1024;

/// Sends each neighbour, once a pass, the changed patches that it can see.
///
/// A neighbour is any block within a halo's depth, so corners, the seams of a torus and blocks
/// thinner than a halo need no cases of their own. A quiet border costs a message of three bytes.
/// These messages are all that keeps the ranks in step: a pass has no global operation.
///
/// So ranks may be several passes apart, and one that runs out of memory cannot stop the others at
/// its own generation. In lockstep they all vote on each pass. A rank that has stopped votes no.
pub(super) struct HaloExchange {
    cluster: Cluster,
    grid: Grid,
    /// That of the halos, in cells.
    depth: u64,
    neighbours: Vec<(usize, Rect)>,
    /// Set from [`HaloExchange::begin_lockstep`] until a vote fails.
    in_lockstep: bool,
    /// The time spent sending and waiting.
    pub(super) time: Duration,
    /// The bytes sent.
    pub(super) bytes: u64,
}

impl HaloExchange {
    pub(super) fn new(cluster: &Cluster, grid: Grid) -> Self {
        Self {
            cluster: cluster.clone(),
            grid,
            depth: 0,
            neighbours: Vec::new(),
            in_lockstep: false,
            time: Duration::ZERO,
            bytes: 0,
        }
    }

    pub(super) fn find_neighbours(&mut self, partition: &Partition, depth: u64) {
        self.depth = depth;
        let rank = self.cluster.rank;
        let near = |block| {
            partition
                .block(rank)
                .is_some_and(|own| within_halo(self.grid, self.depth, own, block))
        };
        self.neighbours = partition
            .blocks()
            .filter(|&(other, block)| other != rank && near(block))
            .collect();
    }

    /// All ranks must call it before the same advance.
    pub(super) fn begin_lockstep(&mut self) {
        self.in_lockstep = true;
    }

    /// Ends the voting, if there is any, once this rank has advanced as far as it will. Collective.
    pub(super) fn end_lockstep(&mut self, has_block: bool) {
        // A rank with no block has no passes of its own to count, and goes along with the others.
        while self.in_lockstep {
            self.vote(!has_block);
        }
    }

    fn vote(&mut self, to_go_on: bool) -> bool {
        let start = Instant::now();
        self.in_lockstep = !self.cluster.any(!to_go_on);
        self.time += start.elapsed();
        self.in_lockstep
    }

    pub(super) fn if_needed(&mut self) -> Option<&mut dyn Exchange> {
        if self.neighbours.is_empty() {
            None
        } else {
            Some(self)
        }
    }
}

impl Exchange for HaloExchange {
    fn send(&mut self, border: &[Patch]) -> Result<()> {
        let start = Instant::now();
        for &(rank, block) in &self.neighbours {
            let visible: Vec<_> = border
                .iter()
                .filter(|patch| within_halo(self.grid, self.depth, patch.area, block))
                .collect();
            let mut rest = visible.as_slice();
            let mut has_more = true;
            while has_more {
                let (patches, later) = rest.split_at(rest.len().min(PATCHES_PER_MESSAGE));
                rest = later;
                has_more = !later.is_empty();
                let message = HaloMessage::new(patches, has_more);
                let bytes = self.cluster.send(rank, Tag::Halo, &message);
                self.bytes += bytes as u64;
            }
        }
        self.time += start.elapsed();
        Ok(())
    }

    fn receive(&mut self) -> Result<Vec<Patch>> {
        let start = Instant::now();
        let mut halo = Vec::new();
        let mut awaited: Vec<_> = self.neighbours.iter().map(|&(rank, _)| rank).collect();
        self.cluster.wait(|| {
            awaited.retain(|&rank| {
                let message = self
                    .cluster
                    .try_receive::<HaloMessage>(Some(rank), Tag::Halo);
                let Some(message) = message else {
                    return true;
                };
                halo.extend(message.patches());
                message.has_more
            });
            // A large message may move only while its sender is inside MPI, so stay for those too.
            (awaited.is_empty() && self.cluster.in_flight() == 0).then_some(())
        });
        self.time += start.elapsed();
        Ok(halo)
    }

    fn is_in_lockstep(&self) -> bool {
        self.in_lockstep
    }

    fn may_go_on(&mut self) -> bool {
        self.vote(true)
    }
}

/// Whether some cell of `a` is within a halo's depth of some cell of `b`.
fn within_halo(grid: Grid, depth: u64, a: Rect, b: Rect) -> bool {
    let near = |axis: Axis, a: Range<u64>, b: Range<u64>| {
        let between = a.start.max(b.start).saturating_sub(a.end.min(b.end));
        let around = |length| length - (a.end.max(b.end) - a.start.min(b.start));
        between < depth
            || (axis.edges() == Some(Edges::Wrap) && axis.size().map(around) < Some(depth))
    };
    near(grid.x, a.x..a.right(), b.x..b.right()) && near(grid.y, a.y..a.bottom(), b.y..b.bottom())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patches_reach_the_blocks_that_can_see_them_however_many_there_are() {
        let grid = Grid::new(100, 400, Edges::Wrap).unwrap();
        let row = |y| Patch {
            area: Rect {
                x: 0,
                y,
                width: 1,
                height: 1,
            },
            bits: vec![1],
        };
        let halos = Cluster::on_threads(4, |cluster| {
            let mut halo = HaloExchange::new(cluster, grid);
            halo.find_neighbours(&Partition::even(grid.area(), 4), 12);
            let mut border = vec![row(88); 2 * PATCHES_PER_MESSAGE + 1];
            border.extend([11, 12, 87].map(row));
            halo.send(if cluster.is_root() { &border } else { &[] })?;
            halo.receive()
        });
        let halos: Vec<_> = halos.into_iter().map(Result::unwrap).collect();
        assert_eq!(
            halos,
            [
                vec![],
                vec![row(88); 2 * PATCHES_PER_MESSAGE + 1],
                vec![],
                vec![row(11)]
            ]
        );
    }
}
