//! Every circuit, on every state of the cells that it sees.

use parlife_simd::{Gates, Isa, Word, bit_operators};

use super::{Circuit, CircuitTask, CompiledRule, StepTask, Window};
use crate::rule::neighbourhood;
use crate::{Rule, splitmix};

/// The states of a window's twelve cells. The first in the order of reading is the highest bit.
const STATES: usize = 1 << 12;

/// A bit for each state.
fn column(test: impl Fn(u16) -> bool) -> Vec<u8> {
    let byte = |first: u16| (0..8).map(|bit| u8::from(test(first + bit)) << bit).sum();
    (0..STATES as u16).step_by(8).map(byte).collect()
}

#[inline(always)]
fn next<G: Gates>(circuit: impl Circuit, cells: [G; 12]) -> [G; 2] {
    let row = |first: usize| circuit.row(cells[first], cells[first + 1], cells[first + 2]);
    circuit.next(Window {
        rows: [0, 3, 6, 9].map(row),
        cells: [cells[4], cells[7]],
    })
}

/// Gives the columns of the upper and the lower cell, from those of the twelve.
struct Evaluate<'a>(&'a [Vec<u8>; 12]);

impl StepTask for Evaluate<'_> {
    type Output = [Vec<u8>; 2];

    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) -> Self::Output {
        let mut outputs = [vec![0; STATES / 8], vec![0; STATES / 8]];
        for at in (0..STATES / 8).step_by(W::BYTES) {
            let cells = self.0.each_ref().map(|column| W::load(column, at));
            for (word, output) in next(circuit, cells).into_iter().zip(&mut outputs) {
                word.store(output, at);
            }
        }
        outputs
    }
}

/// A byte that claims three-input gates, so that any machine tests the circuits for those.
#[derive(Clone, Copy)]
struct Ternary(u8);

bit_operators!(impl[] Ternary, |a, b| Self(a.0 & b.0), Self(a.0 | b.0), Self(a.0 ^ b.0));

impl Gates for Ternary {
    const TERNARY: bool = true;

    fn and_not(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl CircuitTask for Evaluate<'_> {
    type Output = [Vec<u8>; 2];

    fn run<C: Circuit>(self, circuit: C) -> Self::Output {
        let at = |at: usize| next(circuit, self.0.each_ref().map(|column| Ternary(column[at])));
        let (upper, lower) = (0..STATES / 8).map(at).map(|[a, b]| (a.0, b.0)).unzip();
        [upper, lower]
    }
}

fn check(rules: impl IntoIterator<Item = Rule>) {
    let cells = std::array::from_fn(|index| column(|state| state & (0o4000 >> index) != 0));
    for rule in rules {
        let expected = [3, 0].map(|below| column(|state| rule.next_state((state >> below) % 512)));
        let compiled = CompiledRule::new(rule);
        assert!(compiled.run(Evaluate(&cells)) == expected, "{rule}");
        for isa in Isa::available() {
            let outputs = compiled.run_on(isa, Evaluate(&cells));
            assert!(outputs == expected, "{rule} on {isa:?}");
        }
    }
}

/// A rule that is random, but for giving one state to neighbourhoods with the same `key`. About one
/// in `odds` of those is alive.
fn random(seed: u64, odds: u64, key: impl Fn(u16) -> u16) -> Rule {
    Rule::from_fn(|cells| splitmix(seed, key(cells).into()).is_multiple_of(odds))
}

fn least_image(cells: u16) -> u16 {
    neighbourhood::images(cells).into_iter().min().unwrap()
}

#[test]
fn birth_survival_rules() {
    let single_counts = (0..18).map(|bit| 1 << bit);
    let masks = single_counts.chain((0..1u32 << 18).step_by(2027));
    check(masks.map(|masks| Rule::from_masks(masks as u16, (masks >> 9) as u16)));
    check([
        Rule::LIFE,
        Rule::from_masks(511, 511),
        Rule::from_masks(0, 511),
    ]);
}

#[test]
fn isotropic_rules() {
    check((0..24).map(|seed| random(seed, 2 + seed % 4 * 9, least_image)));
    check(["B3/S2-i34q", "B2n3/S23-q", "B2/S34H", "B013/S012V"].map(|text| text.parse().unwrap()));
}

#[test]
fn rules_with_no_symmetry() {
    check((0..6).map(|seed| random(seed, 2 + seed % 3 * 40, |cells| cells)));
    // These ignore some cells, or all but one.
    check((0..24).map(|seed| random(seed, 2, |cells| cells & splitmix(seed, 512) as u16)));
    check((0..9).map(|cell| Rule::from_fn(|cells| (cells >> cell) & 1 == cell % 2)));
}
