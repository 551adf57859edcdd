//! The kernel for small frames.
//!
//! A block of threads loads a tile into registers, advances it there, and stores what is inside its
//! ring. The threads above and below pass their nearest rows, reduced, through shared memory.

use std::array;
use std::marker::PhantomData;

use parlife_model::Result;
use parlife_model::circuit::{Circuit, CircuitTask, CompiledRule, Row};
use parlife_simd::Gates;

use super::place::{Mask, Place};
use super::{Job, Reduced, Step, Tiling, clipped, next_rows, reduce, report, set};
use crate::driver::BLOCK;
use crate::frame::{Frame, QUAD_BYTES};
use crate::kernels::Kernel;
use crate::kernels::quad::Quad;
use crate::ptx::{Code, Long, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub(crate) job: Job,
    /// The rows in a thread.
    pub(crate) rows: u64,
}

pub(super) fn launch(step: &Step<'_>, tiling: Tiling) -> Result<()> {
    let (&Frame { ref card, area, .. }, variant) = (
        step.from,
        Variant {
            job: step.job,
            rows: tiling.rows,
        },
    );
    let own = [&[1, 2][..], &Place::arguments(tiling, area)].concat();
    card.launch(
        Kernel::Tiles(variant),
        tiling.count(area) as u32,
        &step.arguments(&own),
    )
}

/// Numbers that come as arguments, so that the assembler cannot fold them away. Products by them
/// run on the multiplier, which is idle, and not on the pipe that the gates keep full.
#[derive(Clone, Copy)]
struct Opaque<'a> {
    one: Word<'a>,
    two: Word<'a>,
}

/// A thread's place in shared memory, for what the circuit makes of its first and last rows.
#[derive(Clone, Copy)]
struct Mailbox<'a, C>(Word<'a>, PhantomData<C>);

impl<'a, C: Circuit> Mailbox<'a, C> {
    /// One quad of every thread. They lie side by side, so that no two lanes want the same bank.
    const SHELF_BYTES: u64 = BLOCK * QUAD_BYTES;
    /// A row takes a shelf for each of its words.
    const SHELVES_A_ROW: u64 = C::Row::<Word<'a>>::WORDS as u64;
    /// Odd and even generations have a set each, so that one barrier a generation is enough.
    const SET_BYTES: u64 = 2 * Self::SHELVES_A_ROW * Self::SHELF_BYTES;
    const FIRST: u64 = 0;
    const LAST: u64 = Self::SHELVES_A_ROW;

    /// The tile's top and bottom are joined, which only puts wrong cells in its ring.
    fn of(memory: Word<'a>, thread: Word<'a>, generation: Word<'a>) -> Self {
        let place = memory + (thread & (BLOCK - 1)) * QUAD_BYTES;
        Self(place + (generation & 1) * Self::SET_BYTES, PhantomData)
    }

    fn shelves(self, row: u64) -> Vec<Word<'a>> {
        (row..row + Self::SHELVES_A_ROW)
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
        let reduced = |row: usize| reduce(circuit, self.rows[row]);
        let last = self.rows.len() - 1;
        let mut b = reduced(0);
        own.put(Mailbox::<C>::FIRST, b);
        own.put(Mailbox::<C>::LAST, reduced(last));
        self.code.barrier();
        let mut a = above.get(Mailbox::<C>::LAST);
        for upper in (0..last).step_by(2) {
            let [c, d] = match upper + 1 == last {
                false => [reduced(upper + 1), reduced(upper + 2)],
                true => [own.get(Mailbox::<C>::LAST), below.get(Mailbox::<C>::FIRST)],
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
            for (index, after) in next_rows(circuit, [a, b, c, d], before)
                .into_iter()
                .enumerate()
            {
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
                set(
                    cells,
                    clipped(self.code, cells, habitat.columns, habitat.rows.has(row)),
                );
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
        let inside;
        [self.rows, inside] = self.rows.widening_mul(self.two).halves();
        for (bits, columns) in bits.into_iter().zip(self.columns) {
            self.total
                .set(self.total + (bits & columns).count_ones() * inside);
        }
    }
}

pub(crate) fn advance(code: &Code, variant: Variant) {
    CompiledRule::new(variant.job.rule).run(Generate { code, variant });
}

struct Generate<'a> {
    code: &'a Code,
    variant: Variant,
}

impl CircuitTask for Generate<'_> {
    type Output = ();

    fn run<C: Circuit>(self, circuit: C) {
        generate(self.code, self.variant, circuit);
    }
}

fn generate<C: Circuit>(code: &Code, Variant { job, rows }: Variant, circuit: C) {
    let [from, to, counters] = code.parameters();
    let [one, two] = code.parameters().map(Long::low);
    let (shape, habitat, counted) = (code.parameters(), code.parameters(), code.parameters());
    let (shared, thread) = (
        code.shared_memory(2 * Mailbox::<C>::SET_BYTES),
        code.thread(),
    );
    let (opaque, place) = (Opaque { one, two }, Place::new(code, shape, rows, thread));
    // Other blocks keep the gates busy while one loads or stores.
    code.favour_occupancy();
    let stack = Stack {
        code,
        rows: place.load(from),
        opaque,
    };
    let (habitat, left) = (place.mask(habitat), place.depth.snapshot());
    let births = Counter::new(code, place.own(place.mask(counted)), opaque);
    code.repeat(|| {
        let threads = [thread - place.lane.count, thread, thread + place.lane.count];
        // Adding this zero keeps the assembler from hoisting a register for each row out of the loop.
        let counter = job.counts_births.then(|| Counter {
            rows: births.rows + left * (one - 1),
            ..births
        });
        stack.step(
            circuit,
            threads.map(|thread| Mailbox::of(shared, thread, left)),
            counter,
        );
        if job.dead_border {
            stack.clip(habitat);
        }
        left.set(left - 1);
        left.differs(0)
    });
    if job.counts_births {
        report(counters, 0, births.total);
    }
    // Adding this zero has the place worked out again, which frees its registers for the loop.
    Place::new(code, shape, rows, thread + left * one).store(to, &stack.rows);
}
