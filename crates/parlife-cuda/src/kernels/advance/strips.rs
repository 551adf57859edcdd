//! The kernel for large frames.
//!
//! A thread owns one quad's columns and streams down a *strip* of rows, two at a time. It carries
//! a *stage* in registers for each generation, and each stage runs one row behind the one that
//! feeds it, so a cell is loaded and stored once however many generations it advances. There is no
//! shared memory and no barrier.
//!
//! Rows of the frame lie side by side in the threads, strip after strip, with one empty *spacer*
//! quad before each. Warps overlap by a [`Lane`].

use std::array;

use parlife_model::circuit::{Circuit, CircuitTask, CompiledRule, Row};
use parlife_model::{Result, Rule};
use parlife_simd::Gates;

use super::lane::Lane;
use super::operands::{Counted, Operands, report};
use super::rows::{Reduced, clipped, next_rows, reduce, set};
use super::variant::Variant;
use crate::card::Kernel;
use crate::frame::{QUAD, QUAD_BYTES};
use crate::kernels::quad::{Quad, columns};
use crate::ptx::{Code, Flag, Long, Word};
use crate::ptx::{THREADS_PER_BLOCK, WARP};

/// The generations that a launch may advance, in descending order. Each takes over twenty of a
/// thread's 255 registers, so counting or a larger circuit leaves room for fewer.
pub(crate) fn strip_depths(variant: Variant) -> [u64; 3] {
    if variant.rule == Rule::LIFE && !variant.counts_births {
        [8, 4, 1]
    } else if variant.rule.masks().is_some() {
        [6, 4, 1]
    } else {
        [4, 2, 1]
    }
}

/// How many rows before its load a row is asked into the cache.
const PREFETCH_ROWS: u64 = 8;

/// The most rows in a strip, which keeps a thread's counts within 32 bits.
const LONGEST_STRIP: u64 = 1 << 16;

/// The quads that a thread block stores.
const QUADS_PER_BLOCK: u64 = THREADS_PER_BLOCK / WARP * (WARP - 1);

/// The fewest cells for each multiprocessor that make strips worth while. Its two thread blocks
/// then get strips of 128 rows, and compute 16 more that they do not store.
pub(crate) const FEWEST_CELLS_PER_MULTIPROCESSOR: u64 = 2 * QUADS_PER_BLOCK * QUAD * 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StripKernel {
    pub(crate) variant: Variant,
    /// One of the [`strip_depths`].
    pub(crate) depth: u64,
    /// Whether it counts the population and the activity.
    pub(crate) takes_sample: bool,
}

impl StripKernel {
    /// Cuts the frame into as many strips as the card runs at once, so that they all end together.
    pub(super) fn launch(self, operands: &Operands<'_>) -> Result<()> {
        let frame = operands.from;
        let height = frame.area.height;
        // A row of the frame takes a slot for each quad, and one for the spacer.
        let slots = frame.area.width / QUAD + 1;
        let resident_slots = frame.card.resident_blocks(self)? * QUADS_PER_BLOCK;
        let strips = (resident_slots / slots).max(1);
        let length = height
            .div_ceil(strips)
            .next_multiple_of(2)
            .min(LONGEST_STRIP);
        let blocks = (height.div_ceil(length) * slots).div_ceil(QUADS_PER_BLOCK);
        let arguments = operands.arguments(&[slots, frame.pitch(), height, length]);
        frame.card.launch(self, blocks, &arguments)
    }
}

/// A range of rows. Rows above the frame have wrapped round to huge numbers, and are in no range.
#[derive(Clone, Copy)]
struct Rows<'a> {
    first: Word<'a>,
    count: Word<'a>,
}

impl<'a> Rows<'a> {
    fn between(first: Word<'a>, end: Word<'a>) -> Self {
        Self {
            first,
            count: end.saturating_sub(first),
        }
    }

    fn and(self, other: Self) -> Self {
        let first = self.first.max(other.first);
        let end = (self.first + self.count).min(other.first + other.count);
        Self::between(first, end)
    }

    fn only_if(self, flag: Flag<'a>) -> Self {
        Self {
            count: self.count.only_if(flag),
            ..self
        }
    }

    /// Whether the range has the row that is `back` rows above `y`.
    fn has(self, y: Word<'a>, back: u64) -> Flag<'a> {
        (y - self.first - back).below(self.count)
    }
}

/// A thread's part of a rectangle.
struct Mask<'a> {
    columns: Quad<'a>,
    rows: Rows<'a>,
}

impl<'a> Mask<'a> {
    /// Reads the rectangle from the next parameters.
    fn new(code: &'a Code, x: Long<'a>) -> Self {
        let [left, right, top, bottom] = code.parameters();
        Self {
            columns: columns(code, x, [left, right]),
            rows: Rows::between(top.low(), bottom.low()),
        }
    }

    /// Adds to `total` the bits inside the mask, in the row that is `back` rows above `y`.
    fn count(&self, total: Word<'a>, y: Word<'a>, back: u64, bits: impl Fn(usize) -> Word<'a>) {
        let [a, b, c, d] = array::from_fn(|j| (bits(j) & self.columns[j]).count_ones());
        total.set(total + (a + b + c + d).only_if(self.rows.has(y, back)));
    }
}

/// Where a thread works.
struct Strip<'a> {
    lane: Lane<'a>,
    /// Its quad's place in a row of the frame.
    column: Word<'a>,
    pitch: Word<'a>,
    top: Word<'a>,
    /// The rows in every strip. Those past the frame's end are computed too, to keep a warp together.
    length: Word<'a>,
    /// The rows that it may load, and those that it stores. A spacer has none.
    readable: Rows<'a>,
    own: Rows<'a>,
}

impl<'a> Strip<'a> {
    /// Reads the frame's shape from the next parameters.
    fn new(code: &'a Code) -> Self {
        let [slots, pitch, height, length] = code.parameters().map(Long::low);
        let lane = Lane {
            index: code.lane(),
            count: code.constant(WARP),
        };
        let slot = (code.thread_block() * THREADS_PER_BLOCK + code.thread()) / WARP * (WARP - 1)
            + lane.index;
        let strip = slot / slots;
        // Place 0 is the spacer.
        let place = slot - strip * slots;
        let top = strip * length;
        let readable = Rows::between(code.constant(0), height).only_if(place.differs(0));
        let own = readable.and(Rows {
            first: top,
            count: length,
        });
        Self {
            lane,
            column: place - 1,
            pitch,
            top,
            length,
            readable,
            own,
        }
    }

    fn address(&self, frame: Long<'a>, y: Word<'a>) -> Long<'a> {
        frame + self.column.widen() * QUAD_BYTES + y.widening_mul(self.pitch)
    }

    fn load(&self, frame: Long<'a>, y: Word<'a>) -> Quad<'a> {
        let row = self.address(frame, y).load(self.readable.has(y, 0));
        let later = y + PREFETCH_ROWS;
        self.address(frame, later)
            .prefetch(self.readable.has(later, 0));
        row
    }

    /// Stores the row that is `back` rows above `y`, if it is the thread's own.
    fn store(&self, frame: Long<'a>, row: Quad<'a>, y: Word<'a>, back: u64) {
        let address = self.address(frame, y - back);
        let is_own = |lanes| self.own.only_if(lanes).has(y, back);
        self.lane.store(address, row, is_own);
    }
}

/// What one generation remembers of the last two rows that it was fed.
#[derive(Clone, Copy)]
struct Stage<'a, C: Circuit> {
    reduced: [Reduced<'a, C>; 2],
    last_row: Quad<'a>,
}

impl<'a, C: Circuit> Stage<'a, C> {
    fn new(code: &'a Code) -> Self {
        let clear = |_| Row::from_words(|_| code.constant(0));
        Self {
            reduced: array::from_fn(|_| array::from_fn(clear)),
            last_row: array::from_fn(|_| code.constant(0)),
        }
    }

    fn words(self) -> impl Iterator<Item = Word<'a>> {
        let count = C::Row::<Word<'a>>::WORDS;
        self.reduced
            .into_iter()
            .flatten()
            .flat_map(move |row| (0..count).map(move |index| row.word(index)))
            .chain(self.last_row)
    }

    fn snapshot(self) -> Self {
        let copy = |row: C::Row<Word<'a>>| Row::from_words(|index| row.word(index).snapshot());
        Self {
            reduced: self.reduced.map(|quad| quad.map(copy)),
            last_row: self.last_row.map(Word::snapshot),
        }
    }

    /// Takes two more rows. Gives what it is to remember next, and the two rows that start a row
    /// higher, before and after a generation.
    fn feed(
        self,
        circuit: C,
        [upper, lower]: [Quad<'a>; 2],
    ) -> (Self, [Quad<'a>; 2], [Quad<'a>; 2]) {
        let [a, b] = self.reduced;
        let [c, d] = [upper, lower].map(|row| reduce(circuit, row));
        let next = Self {
            reduced: [c, d],
            last_row: lower,
        };
        let before = [self.last_row, upper];
        (next, before, next_rows(circuit, [a, b, c, d], before))
    }
}

impl Kernel for StripKernel {
    fn write(self, code: &Code) {
        CompiledRule::new(self.variant.rule).run(Generate { code, kernel: self });
    }
}

struct Generate<'a> {
    code: &'a Code,
    kernel: StripKernel,
}

impl CircuitTask for Generate<'_> {
    type Output = ();

    fn run<C: Circuit>(self, circuit: C) {
        generate(self.code, self.kernel, circuit);
    }
}

fn generate<C: Circuit>(code: &Code, kernel: StripKernel, circuit: C) {
    let StripKernel {
        variant,
        depth,
        takes_sample,
    } = kernel;

    let [from, to, counters] = code.parameters();
    let strip = Strip::new(code);
    let x = strip.column.widen() * QUAD;
    let habitat = Mask::new(code, x);
    let counted = Mask::new(code, x);
    let owned = strip.lane.owned_bits(code);
    let counted = Mask {
        columns: counted.columns.map(|bits| bits & owned),
        rows: counted.rows.and(strip.own),
    };

    let [births, population, activity] = array::from_fn(|_| code.constant::<32>(0));
    let stages: Vec<_> = (0..depth).map(|_| Stage::<C>::new(code)).collect();
    // The lower of the two rows that go into the first stage next. They are loaded a turn early.
    let y = strip.top - (depth - 1);
    let loaded = [strip.load(from, y - 1), strip.load(from, y)];
    let rows_left = strip.length + 2 * depth;
    code.repeat(|| {
        let memories: Vec<_> = stages.iter().map(|stage| stage.snapshot()).collect();
        let mut rows = loaded.map(|row| row.map(Word::snapshot));
        set(loaded[0], strip.load(from, y + 1));
        set(loaded[1], strip.load(from, y + 2));
        for ((stage, memory), generation) in stages.iter().zip(memories).zip(1..) {
            let (next, before, after) = memory.feed(circuit, rows);
            rows = after;
            for (register, word) in stage.words().zip(next.words()) {
                register.set_at_source(word);
            }
            // Each stage has put the two rows one further behind `y`.
            let backs = [generation + 1, generation];
            for ((row, before), back) in rows.iter_mut().zip(before).zip(backs) {
                if variant.dead_border {
                    *row = clipped(code, *row, habitat.columns, habitat.rows.has(y, back));
                }
                if variant.counts_births {
                    counted.count(births, y, back, |j| row[j].and_not(before[j]));
                }
            }
        }
        for (row, back) in rows.into_iter().zip([depth + 1, depth]) {
            if takes_sample {
                // Another warp may be storing half of this quad, but not the half that is counted here.
                let old = strip.address(to, y - back).load(counted.rows.has(y, back));
                counted.count(population, y, back, |j| row[j]);
                counted.count(activity, y, back, |j| row[j] ^ old[j]);
            }
            strip.store(to, row, y, back);
        }
        y.set(y + 2);
        rows_left.set(rows_left - 2);
        rows_left.differs(0)
    });
    if variant.counts_births {
        report(counters, Counted::Births, births);
    }
    if takes_sample {
        report(counters, Counted::Population, population);
        report(counters, Counted::Activity, activity);
    }
}
