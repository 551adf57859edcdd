//! Advancing packed cells, and noticing when they have settled.

use parlife_model::U256;
use parlife_model::engine::{Request, Sample, Tally};

use super::packing::State;
use super::stepper::Stepper;

/// The generations between two states that are compared. It is a multiple of the common periods
/// 1, 2, 3, 4 and 6, so settled cells look the same in both.
pub(super) const STRIDE: u64 = 12;

// The generations from one comparison to the start of the next. One costs about as much as a generation.
const SHORTEST_GAP: u64 = 2 * STRIDE;
const LONGEST_GAP: u64 = 20 * STRIDE;

/// Cells that are being advanced.
///
/// One piece cannot skip the parts that have settled, but it can skip time once all of them have.
/// So now and then it keeps a copy of the cells, and compares them with it a [`STRIDE`] later. The
/// size of the difference also tells whether tiles would be faster.
pub(super) struct Run {
    state: State,
    /// The generations computed since the last edit. Skipped ones do not count.
    age: u64,
    /// The births since the last edit, in the generations that counted them.
    births: u128,
    phase: Phase,
    /// The age at which the phase ends.
    phase_end: u64,
    copy: State,
    changed_squares: Option<u64>,
}

#[derive(Clone, Copy)]
enum Phase {
    /// The cells have not been advanced since they were edited.
    Edited,
    Waiting,
    Comparing {
        births_at_copy: u128,
    },
    Settled {
        births_a_stride: u128,
    },
}

impl Run {
    pub(super) fn new(state: State) -> Self {
        Self {
            state,
            age: 0,
            births: 0,
            phase: Phase::Edited,
            phase_end: 0,
            copy: State::default(),
            changed_squares: None,
        }
    }

    pub(super) fn state(&self) -> &State {
        &self.state
    }

    /// The cells, for changing. All that was known of their future is forgotten.
    pub(super) fn edit(&mut self) -> &mut State {
        self.age = 0;
        self.births = 0;
        self.phase = Phase::Edited;
        self.phase_end = 0;
        self.changed_squares = None;
        &mut self.state
    }

    pub(super) fn age(&self) -> u64 {
        self.age
    }

    /// What the last comparison found, if there was one.
    pub(super) fn changed_squares(&self) -> Option<u64> {
        self.changed_squares
    }

    pub(super) fn advance(
        &mut self,
        stepper: &mut Stepper,
        request: Request<'_>,
        counts_births: bool,
    ) -> Tally {
        let generations = request.generations;
        if matches!(self.phase, Phase::Edited) {
            // One short advance may be all that there is, and then a copy would be wasted.
            self.phase = Phase::Waiting;
            self.phase_end = if generations < STRIDE { STRIDE } else { 0 };
        }
        // Activity needs the earlier generations that only counting keeps.
        let counts = counts_births || !request.sample_at.is_empty();
        let births_before = self.births;
        let reported = |births: u128| {
            if counts_births {
                U256::from(births - births_before)
            } else {
                U256::ZERO
            }
        };

        let mut samples = Vec::with_capacity(request.sample_at.len());
        let mut done = 0;
        for &generation in request.sample_at {
            let reached = generation.min(generations);
            self.advance_by(stepper, reached - done, counts);
            done = reached;

            let is_past_the_end = generation > generations;
            let mut births = self.births;
            if is_past_the_end {
                births += u128::from(stepper.advance(&mut self.state, 1, true));
            }
            let activity = match generation {
                1 => 0,
                _ => stepper.activity(&self.state),
            };
            samples.push(Sample {
                population: stepper.population(&self.state).into(),
                births: reported(births),
                activity: activity.into(),
            });
            if is_past_the_end {
                stepper.step_back(&mut self.state);
            }
        }
        self.advance_by(stepper, generations - done, counts);
        Tally {
            generations,
            births: reported(self.births),
            samples,
            out_of_memory: false,
        }
    }

    /// Computes at least the last two generations, since a sample may follow.
    fn advance_by(&mut self, stepper: &mut Stepper, mut generations: u64, counts: bool) {
        while generations > 0 {
            if self.age == self.phase_end {
                self.begin_next_phase(stepper);
            }
            if let Phase::Settled { births_a_stride } = self.phase {
                let skipped = generations.saturating_sub(2) / STRIDE;
                generations -= skipped * STRIDE;
                self.births += u128::from(skipped) * births_a_stride;
            }
            let computed = generations.min(self.phase_end - self.age);
            self.births += u128::from(stepper.advance(&mut self.state, computed, counts));
            self.age += computed;
            generations -= computed;
        }
    }

    fn begin_next_phase(&mut self, stepper: &Stepper) {
        let Phase::Comparing { births_at_copy } = self.phase else {
            self.copy.clone_from(&self.state);
            self.phase = Phase::Comparing {
                births_at_copy: self.births,
            };
            self.phase_end = self.age + STRIDE;
            return;
        };
        let changed = stepper.changed_squares(&self.state, &self.copy);
        self.changed_squares = Some(changed);
        if changed == 0 {
            self.phase = Phase::Settled {
                births_a_stride: self.births - births_at_copy,
            };
            self.phase_end = u64::MAX;
        } else {
            self.phase = Phase::Waiting;
            self.phase_end = self.age + (self.age / 4).clamp(SHORTEST_GAP, LONGEST_GAP);
        }
    }
}
