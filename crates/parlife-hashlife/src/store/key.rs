//! The two kinds of node, as a table sees them.

use std::sync::atomic::AtomicU32;

use bytemuck::Pod;
use parlife_model::quadtree::{Leaf, NodeId, Quarters};

/// A branch's result from this up is no node. It says that the result is not known yet.
pub(crate) const FIRST_MARK: NodeId = 1 << 31;
/// The mark of a branch that nobody has begun to solve.
pub(crate) const UNCLAIMED: NodeId = NodeId::MAX;

/// The content of a node, by which it is found. That of the empty node is all zeros.
pub(crate) trait Key: Pod + Eq + Send + Sync {
    /// What a node has beside its content. Zeros must be valid, and right for the empty node.
    type Result: Send + Sync;

    /// What a new node has.
    fn unsolved() -> Self::Result;

    fn hash(&self) -> u64;
}

impl Key for Quarters {
    type Result = AtomicU32;

    #[inline(always)]
    fn unsolved() -> AtomicU32 {
        AtomicU32::new(UNCLAIMED)
    }

    #[inline(always)]
    fn hash(&self) -> u64 {
        let [north, south] = bytemuck::cast(*self);
        mix(north, south)
    }
}

impl Key for Leaf {
    type Result = ();

    #[inline(always)]
    fn unsolved() {}

    #[inline(always)]
    fn hash(&self) -> u64 {
        let [a, b, c, d] = bytemuck::cast(*self);
        mix(mix(a, b), mix(c, d))
    }
}

/// Both halves of a wide product. The constants keep its factors away from zero.
#[inline(always)]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9E37_79B9_FF4A_7C15) * u128::from(b ^ 0xD1B5_4A32_D192_ED03);
    (product >> 64) as u64 ^ product as u64
}
