//! The kernel for small frames.
//!
//! A thread block loads a tile into registers, advances it there, and stores what is inside its
//! halo. The threads above and below pass their nearest rows, reduced, through shared memory.

use std::array;
use std::marker::PhantomData;

use parlife_model::Result;
use parlife_model::circuit::{Circuit, CircuitTask, CompiledRule, Row};
use parlife_simd::Gates;

use super::operands::{Counted, Operands, report};
use super::rows::{Reduced, clipped, next_rows, reduce, set};
use super::tile_shape::TileShape;
use super::tile_thread::{Mask, TileThread};
use super::variant::Variant;
use crate::card::Kernel;
use crate::frame::QUAD_BYTES;
use crate::kernels::quad::Quad;
use crate::ptx::THREADS_PER_BLOCK;
use crate::ptx::{Code, Long, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TileKernel {
    pub(crate) variant: Variant,
    /// The rows in a thread.
    pub(crate) rows: u64,
}

pub(super) fn launch(variant: Variant, shape: TileShape, operands: &Operands<'_>) -> Result<()> {
    let frame = operands.from;
    let kernel = TileKernel {
        variant,
        rows: shape.rows,
    };
    let own = [
        &Opaque::ARGUMENTS[..],
        &TileThread::arguments(shape, frame.area),
    ]
    .concat();
    let blocks = shape.count(frame.area);
    frame.card.launch(kernel, blocks, &operands.arguments(&own))
}

/// Numbers that come as arguments, so that the assembler cannot fold them away. Products by them
/// run on the multiplier, which is idle, and not on the pipe that the gates keep full.
#[derive(Clone, Copy)]
struct Opaque<'a> {
    one: Word<'a>,
    two: Word<'a>,
}

impl Opaque<'_> {
    const ARGUMENTS: [u64; 2] = [1, 2];
}

/// A thread's place in shared memory, for what the circuit makes of its first and last rows.
#[derive(Clone, Copy)]
struct Mailbox<'a, C>(Word<'a>, PhantomData<C>);

impl<'a, C: Circuit> Mailbox<'a, C> {
    /// One quad of every thread. They lie side by side, so that no two lanes want the same bank.
    const SHELF_BYTES: u64 = THREADS_PER_BLOCK * QUAD_BYTES;
    /// A row takes a shelf for each of its words.
    const SHELVES_PER_ROW: u64 = C::Row::<Word<'a>>::WORDS as u64;
    /// Odd and even generations have a set each, so that one barrier a generation is enough.
    const SET_BYTES: u64 = 2 * Self::SHELVES_PER_ROW * Self::SHELF_BYTES;
    const FIRST: u64 = 0;
    const LAST: u64 = Self::SHELVES_PER_ROW;

    /// The tile's top and bottom are joined, which only puts wrong cells in its halo.
    fn of(memory: Word<'a>, thread: Word<'a>, generation: Word<'a>) -> Self {
        let place = memory + (thread & (THREADS_PER_BLOCK - 1)) * QUAD_BYTES;
        Self(place + (generation & 1) * Self::SET_BYTES, PhantomData)
    }

    fn shelves(self, row: u64) -> Vec<Word<'a>> {
        (row..row + Self::SHELVES_PER_ROW)
            .map(|shelf| self.0 + shelf * Self::SHELF_BYTES)
            .collect()
    }

    fn put(self, row: u64, reduced: Reduced<'a, C>) {
        for (index, shelf) in self.shelves(row).into_iter().enumerate() {
            shelf.store_shared(reduced.map(|row| row.word(index)));
        }
    }

    fn get(self, row: u64) -> Reduced<'a, C> {
        let shelves = self.shelves(row).into_iter();
        let quads: Vec<Quad<'a>> = shelves.map(Word::load_shared).collect();
        array::from_fn(|j| Row::from_words(|index| quads[index][j]))
    }
}

/// A thread's cells, in registers.
struct Stack<'a> {
    code: &'a Code,
    rows: Vec<Quad<'a>>,
    opaque: Opaque<'a>,
}

impl<'a> Stack<'a> {
    /// Advances a generation.
    fn step<C: Circuit>(
        &self,
        circuit: C,
        [above, own, below]: [Mailbox<'a, C>; 3],
        mut births: Option<Counter<'a>>,
    ) {
        // A row that is no count may be the very registers that are about to be overwritten.
        let reduced = |row: usize| {
            if C::ROW_IS_A_COUNT {
                reduce(circuit, self.rows[row])
            } else {
                reduce(circuit, self.rows[row].map(Word::snapshot))
            }
        };
        let last = self.rows.len() - 1;
        let mut b = reduced(0);
        own.put(Mailbox::<C>::FIRST, b);
        own.put(Mailbox::<C>::LAST, reduced(last));
        self.code.barrier();
        let mut a = above.get(Mailbox::<C>::LAST);
        for upper in (0..last).step_by(2) {
            let [c, d] = if upper + 1 < last {
                [reduced(upper + 1), reduced(upper + 2)]
            } else {
                [own.get(Mailbox::<C>::LAST), below.get(Mailbox::<C>::FIRST)]
            };
            // Left to make these copies itself, the assembler makes them late, and runs out of registers.
            let kept = |word| {
                if births.is_some() {
                    self.opaque.one * word
                } else {
                    word
                }
            };
            let before = [upper, upper + 1].map(|row| self.rows[row].map(kept));
            let after = next_rows(circuit, [a, b, c, d], before);
            for (index, after) in after.into_iter().enumerate() {
                if let Some(births) = &mut births {
                    births.add(array::from_fn(|j| after[j].and_not(before[index][j])));
                }
                set(self.rows[upper + index], after);
            }
            [a, b] = [c, d];
        }
    }

    /// Kills the cells outside `habitat`. Most warps have none, and skip it.
    fn clip(&self, habitat: Mask<'a>) {
        let rows = habitat.rows.0 | u64::MAX << self.rows.len();
        let all = habitat
            .columns
            .into_iter()
            .fold(rows, |all, bits| all & bits);
        self.code.when(all.differs(u64::MAX).in_any_lane(), || {
            for (row, &cells) in self.rows.iter().enumerate() {
                let is_inside = habitat.rows.has(row);
                set(cells, clipped(self.code, cells, habitat.columns, is_inside));
            }
        });
    }
}

/// Counts the bits inside a mask, given its rows in order.
struct Counter<'a> {
    total: Word<'a>,
    columns: Quad<'a>,
    /// A bit for each row still to come, from the highest down.
    rows: Word<'a>,
    two: Word<'a>,
}

impl<'a> Counter<'a> {
    fn new(code: &'a Code, Mask { columns, rows }: Mask<'a>, opaque: Opaque<'a>) -> Self {
        Self {
            total: code.constant(0),
            columns,
            rows: rows.0.reverse_bits(),
            two: opaque.two,
        }
    }

    fn add(&mut self, bits: Quad<'a>) {
        // Doubling shifts this row's bit out into the high half.
        let [later_rows, inside] = self.rows.widening_mul(self.two).halves();
        self.rows = later_rows;
        for (bits, columns) in bits.into_iter().zip(self.columns) {
            self.total
                .set(self.total + (bits & columns).count_ones() * inside);
        }
    }
}

impl Kernel for TileKernel {
    fn write(self, code: &Code) {
        CompiledRule::new(self.variant.rule).run(Generate { code, kernel: self });
    }
}

struct Generate<'a> {
    code: &'a Code,
    kernel: TileKernel,
}

impl CircuitTask for Generate<'_> {
    type Output = ();

    fn run<C: Circuit>(self, circuit: C) {
        generate(self.code, self.kernel, circuit);
    }
}

fn generate<C: Circuit>(code: &Code, TileKernel { variant, rows }: TileKernel, circuit: C) {
    let [from, to, counters] = code.parameters();
    let [one, two] = code.parameters().map(Long::low);
    let opaque = Opaque { one, two };
    let shape = code.parameters();
    let habitat = code.parameters();
    let counted = code.parameters();
    let shared = code.shared_memory(2 * Mailbox::<C>::SET_BYTES);
    let thread = code.thread();
    let place = TileThread::new(code, shape, rows, thread);
    // Other thread blocks keep the gates busy while one loads or stores.
    code.favour_occupancy();
    let stack = Stack {
        code,
        rows: place.load(from),
        opaque,
    };
    let habitat = place.mask(habitat);
    // The generations that are left.
    let left = place.depth.snapshot();
    let births = Counter::new(code, place.own(place.mask(counted)), opaque);
    code.repeat(|| {
        let threads = [thread - place.lane.count, thread, thread + place.lane.count];
        // Adding this zero keeps the assembler from hoisting a register for each row out of the loop.
        let counter = variant.counts_births.then(|| Counter {
            rows: births.rows + left * (one - 1),
            ..births
        });
        let mailboxes = threads.map(|thread| Mailbox::of(shared, thread, left));
        stack.step(circuit, mailboxes, counter);
        if variant.dead_border {
            stack.clip(habitat);
        }
        left.set(left - 1);
        left.differs(0)
    });
    if variant.counts_births {
        report(counters, Counted::Births, births.total);
    }
    // Adding this zero has the place worked out again, which frees its registers for the loop.
    TileThread::new(code, shape, rows, thread + left * one).store(to, &stack.rows);
}
