//! Counting a sample's population and activity, from the places where states differ.

use parlife_model::quadtree::{EMPTY, Leaf, NodeId, Nodes, Reshape};
use parlife_model::{Rect, Result};

use super::edges::Pattern;
use crate::store::{LOWEST_BRANCH, Store};

/// A state with its population.
#[derive(Clone, Copy)]
pub(super) struct Counted {
    pub(super) pattern: Pattern,
    pub(super) population: u128,
}

/// The nodes that the counted, the earlier and the present state have in some places.
struct Trio {
    nodes: [NodeId; 3],
    /// The number of those places.
    places: u128,
}

/// The population of `present`, and the cells in which it differs from `earlier`.
///
/// It goes down the trees a level at a time, and leaves out the squares in which all three states
/// agree. So it is quick if `counted` is a recent state, though any will do.
pub(super) fn compare(
    store: &mut Store,
    counted: Counted,
    earlier: Pattern,
    present: Pattern,
) -> Result<(u128, u128)> {
    let patterns = [counted.pattern, earlier, present];
    let bounds = patterns.iter().filter_map(|pattern| pattern.bounds);
    let Some(bounds) = bounds.reduce(Rect::union) else {
        return Ok((0, 0));
    };
    let root = present.covering(store, bounds)?;
    let mut nodes = [EMPTY; 3];
    for (node, pattern) in nodes.iter_mut().zip(patterns) {
        *node = store.cut(pattern.root, root.level, root.corner)?.node;
    }

    let mut trios = vec![Trio { nodes, places: 1 }];
    for level in (LOWEST_BRANCH + 1..=root.level).rev() {
        store.release();
        store.reserve(5 * size_of_val(&trios[..]))?;
        let mut below = Vec::with_capacity(4 * trios.len());
        below.extend(trios.iter().flat_map(|trio| trio.quarters(store, level)));
        trios = merged(below);
    }

    let (mut population, mut changed) = (counted.population, 0);
    for trio in &trios {
        for Trio { nodes, places } in trio.quarters(store, LOWEST_BRANCH) {
            let [counted, earlier, present] = nodes.map(|node| store.leaf(node));
            population += places * differences(present, Leaf::default());
            population -= places * differences(counted, Leaf::default());
            changed += places * differences(present, earlier);
        }
    }
    Ok((population, changed))
}

impl Trio {
    /// Those on the level below in which the states do not all agree.
    fn quarters(&self, store: &Store, level: u32) -> impl Iterator<Item = Self> {
        let quarters = self.nodes.map(|node| store.quarters(level, node));
        (0..4)
            .map(move |index| quarters.map(|quarters| quarters[index]))
            .filter(|&nodes| nodes != [nodes[0]; 3])
            .map(|nodes| Self {
                nodes,
                places: self.places,
            })
    }
}

/// The different trios, each with the places of all that are like it. They are sorted, so that the
/// tables are read in order.
fn merged(mut trios: Vec<Trio>) -> Vec<Trio> {
    trios.sort_unstable_by_key(|trio| {
        let [counted, earlier, present] = trio.nodes.map(u128::from);
        present << 64 | earlier << 32 | counted
    });
    trios.dedup_by(|next, kept| {
        let is_same = next.nodes == kept.nodes;
        if is_same {
            kept.places += next.places;
        }
        is_same
    });
    trios.shrink_to_fit();
    trios
}

/// The cells that are alive in just one of two leaves.
fn differences(one: Leaf, other: Leaf) -> u128 {
    let [one, other]: [[u64; 4]; 2] = bytemuck::cast([one, other]);
    let in_words = std::iter::zip(one, other).map(|(one, other)| (one ^ other).count_ones());
    in_words.sum::<u32>().into()
}
