//! Advancing the smallest squares with the rule's circuit.
//!
//! A word holds one row of many squares, each in 32 bits. Bits that are shifted from one square
//! into the next land only in its border, which goes stale anyway. A cell's next state is stored at
//! the place of its north-west neighbour, so the part that is still valid always starts in the
//! corner.

use parlife_model::circuit::{Circuit, CompiledRule, StepTask, Window};
use parlife_model::quadtree::{LEAF_SIDE, Leaf, Quarters};
use parlife_simd::{Gates, Isa, Word};

use crate::store::Table;

const SIDE: usize = 2 * LEAF_SIDE;
/// The generations in a full result.
pub(super) const FULL: usize = SIDE / 4;
/// A leaf has four rows in each of this many 64-bit lanes.
const LEAF_LANES: usize = 4;

/// A rule on an instruction set.
pub(super) struct Kernel {
    pub(super) rule: CompiledRule,
    pub(super) isa: Isa,
}

/// Squares of four leaves, whose middles are wanted some generations on.
pub(super) struct Squares<'a> {
    pub(super) leaves: &'a Table<Leaf>,
    pub(super) squares: &'a [Quarters],
    /// From 1 to [`FULL`].
    pub(super) generations: usize,
    /// The cells of a result whose births are counted, if any are.
    pub(super) counted: Option<Leaf>,
    /// One for each square.
    pub(super) results: &'a mut [Leaf],
    /// The same.
    pub(super) births: &'a mut [u32],
}

impl Kernel {
    pub(super) fn advance(&self, squares: Squares<'_>) {
        self.rule.run_on(self.isa, squares);
    }
}

impl StepTask for Squares<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) {
        let group = 2 * W::LANES;
        let mut staging = [[0; 8]; SIDE];
        for (index, squares) in self.squares.chunks(group).enumerate() {
            let places = index * group..index * group + squares.len();
            let mut rows = gather::<W>(self.leaves, squares, &mut staging);
            let mut births = BirthCounts::new();
            for generation in 0..self.generations {
                let valid = &mut rows[..SIDE - 2 * generation];
                step(circuit, valid, self.counted.as_ref(), &mut births);
            }
            scatter(
                &rows,
                FULL - self.generations,
                &mut self.results[places.clone()],
            );
            if self.counted.is_some() {
                births.store(&mut self.births[places]);
            }
        }
    }
}

/// The rows of some squares. Square `2i` is in the low half of lane `i`, and the next in the high.
#[inline(always)]
fn gather<W: Word>(
    leaves: &Table<Leaf>,
    squares: &[Quarters],
    staging: &mut [[u64; 8]; SIDE],
) -> [W; SIDE] {
    for (index, square) in squares.iter().enumerate() {
        let (lane, half) = (index / 2 % 8, index % 2);
        for (quarter, &leaf) in square.iter().enumerate() {
            let (south, east) = (quarter / 2, quarter % 2);
            let lanes: [u64; LEAF_LANES] = bytemuck::cast(*leaves.key(leaf));
            for (band, four_rows) in lanes.into_iter().enumerate() {
                staging[LEAF_SIDE * south + 4 * band + 2 * half + east][lane] = four_rows;
            }
        }
    }
    let mut rows = [W::zero(); SIDE];
    for (rows, staged) in rows.as_chunks_mut().0.iter_mut().zip(staging.as_chunks().0) {
        let [a, b, c, d] = *staged;
        *rows = transpose([
            W::from_lanes(a),
            W::from_lanes(b),
            W::from_lanes(c),
            W::from_lanes(d),
        ]);
    }
    rows
}

/// The reverse of [`gather`], for the leaf in each square that starts `offset` from its corner.
#[inline(always)]
fn scatter<W: Word>(rows: &[W; SIDE], offset: usize, results: &mut [Leaf]) {
    let mut staging = [[[0; 8]; 2]; LEAF_LANES];
    for (staged, &[a, b, c, d]) in staging.iter_mut().zip(rows[offset..].as_chunks().0) {
        let [low, _, high, _] = transpose([
            a.shift_down(offset),
            b.shift_down(offset),
            c.shift_down(offset),
            d.shift_down(offset),
        ]);
        *staged = [low.to_lanes(), high.to_lanes()];
    }
    for (index, result) in results.iter_mut().enumerate() {
        let (lane, half) = (index / 2 % 8, index % 2);
        let lanes: [u64; LEAF_LANES] = std::array::from_fn(|band| staging[band][half][lane]);
        *result = bytemuck::cast(lanes);
    }
}

/// Transposes a matrix of four by four 16-bit parts in each lane.
#[inline(always)]
fn transpose<W: Word>([a, b, c, d]: [W; 4]) -> [W; 4] {
    let [a, c] = swap_blocks(a, c, 32);
    let [b, d] = swap_blocks(b, d, 32);
    let [a, b] = swap_blocks(a, b, 16);
    let [c, d] = swap_blocks(c, d, 16);
    [a, b, c, d]
}

/// Swaps each high block of `upper` with the low block of `lower`.
#[inline(always)]
fn swap_blocks<W: Word>(upper: W, lower: W, bits: usize) -> [W; 2] {
    let low_blocks = W::splat(u64::MAX / ((1 << bits) + 1));
    [
        Gates::select(low_blocks, upper, lower.shift_up(bits)),
        Gates::select(low_blocks, upper.shift_down(bits), lower),
    ]
}

/// Advances by a generation, after which the last two rows and columns are stale.
#[inline(always)]
fn step<W: Word, C: Circuit>(
    circuit: C,
    rows: &mut [W],
    counted: Option<&Leaf>,
    births: &mut BirthCounts<W>,
) {
    let pairs = rows.as_chunks_mut::<2>().0;
    let (mut a, _) = reduce(circuit, pairs[0][0]);
    let (mut b, mut upper) = reduce(circuit, pairs[0][1]);
    for pair in 0..pairs.len() - 1 {
        let (c, lower) = reduce(circuit, pairs[pair + 1][0]);
        let (d, below) = reduce(circuit, pairs[pair + 1][1]);
        let next = circuit.next(Window {
            rows: [a, b, c, d],
            cells: [upper, lower],
        });
        pairs[pair] = next;
        if let Some(counted) = counted
            && let Some(&masks) = counted.as_chunks().0.get(pair)
        {
            births.add([next[0].and_not(upper), next[1].and_not(lower)], masks);
        }
        a = c;
        b = d;
        upper = below;
    }
}

/// What the circuit needs of each three cells of a row, and the middle ones of those.
#[inline(always)]
fn reduce<W: Word, C: Circuit>(circuit: C, row: W) -> (C::Row<W>, W) {
    let centre = row.shift_down(1);
    (circuit.row(row, centre, row.shift_down(2)), centre)
}

/// The births in the low and the high square of each lane.
struct BirthCounts<W> {
    low: W,
    high: W,
}

impl<W: Word> BirthCounts<W> {
    #[inline(always)]
    fn new() -> Self {
        Self {
            low: W::zero(),
            high: W::zero(),
        }
    }

    /// Counts the cells of two rows that are in their masks.
    #[inline(always)]
    fn add(&mut self, [upper, lower]: [W; 2], masks: [u16; 2]) {
        let masks = u64::from(masks[0]) | u64::from(masks[1]) << LEAF_SIDE;
        let first_columns = W::splat(0xFFFF << 32 | 0xFFFF);
        let both_rows = Gates::select(first_columns, upper, lower.shift_up(LEAF_SIDE));
        let in_low = W::splat(masks);
        self.low = self.low.add((both_rows & in_low).count_ones());
        self.high = self
            .high
            .add((both_rows.shift_down(32) & in_low).count_ones());
    }

    #[inline(always)]
    fn store(self, births: &mut [u32]) {
        let halves = [self.low.to_lanes(), self.high.to_lanes()];
        for (index, births) in births.iter_mut().enumerate() {
            *births = halves[index % 2][index / 2 % 8] as u32;
        }
    }
}
