//! What the kernels are specialised for.

use parlife_model::Rule;

/// What all the launches of a run have in common. Each variant gets kernels of its own, with no
/// instruction that it does not need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub(crate) rule: Rule,
    pub(crate) dead_border: bool,
    pub(crate) counts_births: bool,
}
