//! Operations that all ranks make together, each in a logarithmic number of steps.

use std::ops::Add;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cluster::{Cluster, Tag};

impl Cluster {
    /// The rank above this one in a binomial tree: this one with its lowest set bit cleared.
    fn parent(&self) -> Option<usize> {
        (!self.is_root()).then(|| self.rank & (self.rank - 1))
    }

    /// The ranks below this one, in order. Each heads the ranks from itself to the next.
    fn children(&self) -> impl Iterator<Item = usize> {
        let child = |bit: u32| self.rank + (1usize << bit);
        (0..self.rank.trailing_zeros())
            .map(child)
            .take_while(|&child| child < self.ranks)
    }

    /// Gives every rank the value that rank 0 passes. The others pass `None`. Collective.
    pub fn broadcast<T: Serialize + DeserializeOwned>(&self, value: Option<T>) -> T {
        let value = match self.parent() {
            Some(parent) => self.receive(parent, Tag::Collective),
            None => value.expect("rank 0 has the value to broadcast"),
        };
        for child in self.children() {
            self.send(child, Tag::Collective, &value);
        }
        // MPI may move a message only while its sender is inside the library.
        self.wait_for_sends(0);
        value
    }

    /// Combines all ranks' values in rank order, and gives rank 0 the result.
    fn reduce<T: Serialize + DeserializeOwned>(
        &self,
        value: T,
        combine: impl Fn(T, T) -> T,
    ) -> Option<T> {
        let value = self
            .children()
            .map(|child| self.receive(child, Tag::Collective))
            .fold(value, combine);
        let Some(parent) = self.parent() else {
            return Some(value);
        };
        self.send(parent, Tag::Collective, &value);
        self.wait_for_sends(0);
        None
    }

    /// Combines all ranks' values, and gives every rank the result. Collective.
    pub fn all_reduce<T>(&self, value: T, combine: impl Fn(T, T) -> T) -> T
    where
        T: Serialize + DeserializeOwned,
    {
        if self.ranks == 1 {
            return value;
        }
        self.broadcast(self.reduce(value, combine))
    }

    /// The sum of all ranks' values. Collective.
    pub fn sum<T: Add<Output = T> + Serialize + DeserializeOwned>(&self, value: T) -> T {
        self.all_reduce(value, T::add)
    }

    /// Whether the value holds on any rank. Collective.
    pub fn any(&self, value: bool) -> bool {
        self.all_reduce(value, |a, b| a || b)
    }

    /// Gives rank 0 every rank's value, in rank order, and the others `None`. Collective.
    pub fn gather<T: Serialize + DeserializeOwned>(&self, value: T) -> Option<Vec<T>> {
        self.reduce(vec![value], |mut values, more| {
            values.extend(more);
            values
        })
    }

    /// Waits for all ranks to get here.
    pub(crate) fn barrier(&self) {
        self.all_reduce((), |(), ()| ());
    }
}

/// Detects that no rank has anything more to say, without knowing who sends what to whom.
///
/// A rank that has sent everything polls this, and goes on receiving. Once its own messages have
/// all been taken it enters a dissemination barrier, so when any rank leaves the barrier no
/// message is in flight anywhere. This is the "nonblocking consensus" of sparse data exchange.
pub(crate) struct Consensus<'a> {
    cluster: &'a Cluster,
    tag: Tag,
    /// How far round the ring of ranks this round's token goes, or `None` before the barrier.
    distance: Option<usize>,
}

impl<'a> Consensus<'a> {
    /// The barrier's own messages carry `tag`.
    pub(crate) fn new(cluster: &'a Cluster, tag: Tag) -> Self {
        Self {
            cluster,
            tag,
            distance: None,
        }
    }

    pub(crate) fn is_reached(&mut self) -> bool {
        let Cluster { rank, ranks, .. } = *self.cluster;
        loop {
            let next = match self.distance {
                None if self.cluster.in_flight() > 0 => return false,
                None => 1,
                Some(distance) if distance >= ranks => return self.cluster.in_flight() == 0,
                Some(distance) => {
                    let sender = (rank + ranks - distance) % ranks;
                    let token: Option<()> = self.cluster.try_receive(Some(sender), self.tag);
                    if token.is_none() {
                        return false;
                    }
                    2 * distance
                }
            };
            if next < ranks {
                self.cluster.send((rank + next) % ranks, self.tag, &());
            }
            self.distance = Some(next);
        }
    }
}
