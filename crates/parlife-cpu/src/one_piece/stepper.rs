//! All that can be done with a packed grid, behind one type.

use parlife_model::circuit::CompiledRule;
use parlife_model::{Bitmap, Rule};
use parlife_simd::{Isa, Line, Task, Word};

use super::convert::{Pack, Unpack};
use super::layout::Layout;
use super::measure::{ACTIVE, ALIVE, ChangedSquares, Count, Fingerprint};
use super::packing::{Packing, State};
use super::step::Advance;

/// Advances, edits and measures the [`State`]s of one grid, under one rule. The caller holds them.
pub(super) struct Stepper {
    isa: Isa,
    rule: CompiledRule,
    packing: Packing,
    // Room for the generations before the one that is advanced. Each is made when it is first needed.
    one_back: State,
    two_back: State,
    /// A plane with no live cell, if there is a dead edge for it to lie beyond.
    beyond: State,
}

impl Stepper {
    /// The most states' memory that a stepper takes.
    pub(super) const STATES: u128 = 3;

    pub(super) fn new(layout: Layout, rule: Rule) -> Self {
        let rule = CompiledRule::new(if layout.transposed {
            rule.transposed()
        } else {
            rule
        });
        let packing = Packing::new(layout);
        let beyond = if layout.columns.wraps {
            State::default()
        } else {
            packing.empty_planes(1)
        };
        Self {
            isa: layout.isa,
            rule,
            packing,
            one_back: State::default(),
            two_back: State::default(),
            beyond,
        }
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.packing.layout
    }

    pub(super) fn pack(&self, bitmap: &Bitmap) -> State {
        let packing = &self.packing;
        self.isa.run(Pack { packing, bitmap })
    }

    pub(super) fn unpack(&self, state: &State) -> Bitmap {
        let packing = &self.packing;
        self.isa.run(Unpack { packing, state })
    }

    pub(super) fn is_alive(&self, state: &State, x: u64, y: u64) -> bool {
        let place = self.layout().locate(x, y);
        let lanes: &[u64] = bytemuck::cast_slice(state);
        (lanes[place.lane] >> place.bit) & 1 == 1
    }

    /// Sets one cell of the grid.
    pub(super) fn set(&self, state: &mut State, x: u64, y: u64, alive: bool) {
        let place = self.layout().locate(x, y);
        let lanes: &mut [u64] = bytemuck::cast_slice_mut(state);
        lanes[place.lane] &= !(1 << place.bit);
        lanes[place.lane] |= u64::from(alive) << place.bit;
        self.isa.run(JoinBands {
            packing: &self.packing,
            state,
            plane: place.plane,
        });
    }

    /// If it `counts`, it gives the births, and remembers the two generations before the last.
    #[inline]
    pub(super) fn advance(&mut self, state: &mut State, generations: u64, counts: bool) -> u64 {
        if self.one_back.is_empty() {
            self.one_back = self.packing.empty_state();
        }
        if counts && self.two_back.is_empty() {
            self.two_back = self.packing.empty_state();
        }
        let advance = Advance {
            packing: &self.packing,
            generations,
            counts,
            state,
            one_back: &mut self.one_back,
            two_back: &mut self.two_back,
            beyond: &self.beyond,
        };
        self.rule.run_on(self.isa, advance)
    }

    /// Takes back the last generation that was advanced.
    pub(super) fn step_back(&mut self, state: &mut State) {
        std::mem::swap(state, &mut self.one_back);
    }

    /// The cells that differ from two generations earlier, if the last two were counted.
    pub(super) fn activity(&self, state: &State) -> u64 {
        self.isa.run(Count::<ACTIVE> {
            packing: &self.packing,
            states: [state, &self.one_back, &self.two_back],
        })
    }

    pub(super) fn population(&self, state: &State) -> u64 {
        self.isa.run(Count::<ALIVE> {
            packing: &self.packing,
            states: [state; 3],
        })
    }

    /// About how many [squares](super::measure::SQUARE) two states differ in. It is 0 exactly when they are equal.
    pub(super) fn changed_squares(&self, one: &State, other: &State) -> u64 {
        self.isa.run(ChangedSquares {
            packing: &self.packing,
            states: [one, other],
        })
    }

    /// A number that is the same for equal states, and seldom for others.
    pub(super) fn fingerprint(&self, state: &State) -> u32 {
        self.isa.run(Fingerprint(state))
    }
}

/// Copies the first and last rows of a plane's bands afresh to the bands beside them.
struct JoinBands<'a> {
    packing: &'a Packing,
    state: &'a mut State,
    plane: usize,
}

impl Task for JoinBands<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word>(self) {
        let bands = self.packing.bands.load::<W>();
        let words = Line::as_words_mut::<W>(self.state);
        bands.join(&mut words[self.plane * bands.plane_words()..]);
    }
}
