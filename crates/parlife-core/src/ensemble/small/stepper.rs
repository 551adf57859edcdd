//! The operations on a packed grid, on an instruction set chosen at run time.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::packing::{Packing, State, words};
use super::step::Advance;
use crate::circuit::{AnyRule, Life};
use crate::kernel::{Task, Word};
use crate::{Edges, Isa, Rule, Soup};

/// Advances and measures the states of one grid, under one rule.
pub(super) struct Stepper {
    isa: Isa,
    /// `None` for Life, which has a circuit of its own.
    circuit: Option<AnyRule>,
    packing: Packing,
    spare: State,
    empty: State,
}

impl Stepper {
    pub(super) fn new(width: usize, height: usize, edges: Edges, rule: Rule, isa: Isa) -> Self {
        let (packing, empty) = isa.run(Lay { width, height, edges });
        let circuit = (rule != Rule::LIFE).then(|| AnyRule::new(rule));
        Self { isa, circuit, packing, spare: empty.clone(), empty }
    }

    pub(super) fn pack(&self, soup: Soup) -> State {
        self.isa.run(Pack(&self.packing, soup))
    }

    pub(super) fn advance(&mut self, state: &mut State, generations: u64) {
        let Self { isa, circuit, packing, spare, empty } = self;
        match *circuit {
            None => isa.run(Advance { circuit: Life, packing, generations, state, spare, empty }),
            Some(circuit) => isa.run(Advance { circuit, packing, generations, state, spare, empty }),
        }
    }

    pub(super) fn population(&self, state: &State) -> u64 {
        self.isa.run(Population(&self.packing, state))
    }

    /// A number that is the same for equal states, and seldom for others.
    pub(super) fn fingerprint(&self, state: &State) -> u32 {
        self.isa.run(Fingerprint(state))
    }
}

struct Lay {
    width: usize,
    height: usize,
    edges: Edges,
}

impl Task for Lay {
    type Output = (Packing, State);

    #[inline(always)]
    fn run<W: Word>(self) -> Self::Output {
        let packing = Packing::new::<W>(self.width, self.height, self.edges);
        let empty = packing.empty::<W>();
        (packing, empty)
    }
}

struct Pack<'a>(&'a Packing, Soup);

impl Task for Pack<'_> {
    type Output = State;

    #[inline(always)]
    fn run<W: Word>(self) -> State {
        self.0.pack::<W>(self.1)
    }
}

struct Population<'a>(&'a Packing, &'a State);

impl Task for Population<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<W: Word>(self) -> u64 {
        self.0.population::<W>(self.1)
    }
}

struct Fingerprint<'a>(&'a State);

impl Task for Fingerprint<'_> {
    type Output = u32;

    /// Fletcher's checksum in each lane, which takes two additions a word.
    #[inline(always)]
    fn run<W: Word>(self) -> u32 {
        let (mut sum, mut sum_of_sums) = (W::zero(), W::zero());
        for &word in words::<W>(self.0) {
            sum = sum.add(word);
            sum_of_sums = sum_of_sums.add(sum);
        }
        let mut lanes = [0u64; 8];
        sum_of_sums.store(bytemuck::bytes_of_mut(&mut lanes), 0);
        FxBuildHasher.hash_one(&lanes[..W::BYTES / 8]) as u32
    }
}
