//! Advancing a bounded grid that is held whole, with no tiles and so no rings.
//!
//! On a small or a thin grid, tiles would spend most of their time and memory on rings and
//! overhang. Here the grid is a few planes of vector words (`layout`, `packing`), and a generation
//! is one loop over them (`step`) that computes no cell twice. Cells come and go as a [`Bitmap`] (`deal`).

mod deal;
mod engine;
mod fill;
mod layout;
mod measure;
mod orbit;
mod packing;
mod step;

use parlife_model::circuit::CompiledRule;
use parlife_model::{Bitmap, Rule};
use parlife_simd::Isa;

use self::deal::{Deal, Pack, Unpack};
pub use self::engine::OnePieceEngine;
pub use self::fill::fill;
pub use self::layout::Layout;
pub use self::measure::SQUARE;
use self::measure::{ACTIVE, ALIVE, Changes, Count, Fingerprint};
pub use self::orbit::{Orbits, Point};
use self::packing::Packing;
pub(crate) use self::packing::State;
use self::step::Advance;

/// Advances and measures the states of one grid, under one rule.
pub(crate) struct Stepper {
    isa: Isa,
    rule: CompiledRule,
    packing: Packing,
    deal: Deal,
    /// Room for other generations, made when it is first needed.
    spares: [State; 2],
    /// A plane with no live cell, if there is a dead border for it to lie beyond.
    beyond: State,
}

impl Stepper {
    /// The most states that a stepper holds.
    pub(crate) const STATES: u128 = 3;

    pub(crate) fn new(layout: Layout, rule: Rule) -> Self {
        let packing = Packing::new(layout);
        let rule = CompiledRule::new(rule);
        Self {
            isa: layout.isa,
            rule: if layout.transposed {
                rule.transposed()
            } else {
                rule
            },
            beyond: packing.empty(usize::from(!layout.columns.wraps)),
            packing,
            deal: Deal::new(layout),
            spares: Default::default(),
        }
    }

    pub(crate) fn pack(&self, cells: &Bitmap) -> State {
        self.isa.run(Pack(&self.packing, &self.deal, cells))
    }

    pub(crate) fn unpack(&self, state: &State) -> Bitmap {
        self.isa.run(Unpack(&self.packing, &self.deal, state))
    }

    pub(crate) fn advance(&mut self, state: &mut State, generations: u64) {
        self.run(state, generations, false);
    }

    /// Advances, gives the births, and remembers the two generations before the last.
    pub(crate) fn advance_counting(&mut self, state: &mut State, generations: u64) -> u64 {
        self.run(state, generations, true)
    }

    #[inline]
    fn run(&mut self, state: &mut State, generations: u64, counts: bool) -> u64 {
        let Self {
            isa,
            rule,
            packing,
            spares,
            beyond,
            ..
        } = self;
        for spare in spares[..1 + usize::from(counts)]
            .iter_mut()
            .filter(|spare| spare.is_empty())
        {
            *spare = packing.empty(packing.columns.planes);
        }
        let task = Advance {
            packing,
            generations,
            counts,
            state,
            spares,
            beyond,
        };
        rule.run_on(*isa, task)
    }

    /// Takes back the last generation of [`Stepper::advance_counting`].
    pub(crate) fn step_back(&mut self, state: &mut State) {
        std::mem::swap(state, &mut self.spares[0]);
    }

    /// The cells that differ from two generations earlier, if both were [counted](Stepper::advance_counting).
    pub(crate) fn activity(&self, state: &State) -> u64 {
        self.isa.run(Count::<ACTIVE>(
            &self.packing,
            [state, state, &self.spares[1]],
        ))
    }

    pub(crate) fn population(&self, state: &State) -> u64 {
        self.isa.run(Count::<ALIVE>(&self.packing, [state; 3]))
    }

    /// About how many squares of side [`SQUARE`] two states differ in. It is 0 exactly when they are equal.
    pub(crate) fn changed_squares(&self, one: &State, other: &State) -> u64 {
        self.isa.run(Changes(&self.packing, [one, other]))
    }

    /// A number that is the same for equal states, and seldom for others.
    pub(crate) fn fingerprint(&self, state: &State) -> u32 {
        self.isa.run(Fingerprint(state))
    }
}
