//! Eight strips, one in each bit of a byte.

use std::array;
use std::mem::swap;

use parlife_model::Rule;
use parlife_model::circuit::{Circuit, CompiledRule, StepTask, Window};
use parlife_simd::{Isa, Line, Task, Word};

use super::strips::{LAYERS, Strip, Strips};

/// Advances one group of [`Strips`] after another.
///
/// Bit `k` of the byte at `(y + 1) × (width + 2) + x + 1` is the cell `(x, y)` of the window of strip
/// `k`. The bytes around those are a border, which holds what lies beyond the edges. So all of a
/// cell's neighbours are at fixed distances, and a generation is one loop that knows nothing of rows.
///
/// Words are read and written whole, even where they run past the end of a row. Rows are written in
/// order, so each puts right what the last has spoilt.
pub struct Stack {
    strips: Strips,
    isa: Isa,
    rule: CompiledRule,
    now: Vec<u8>,
    next: Vec<u8>,
}

impl Stack {
    /// Room for one group.
    pub fn new(strips: Strips, rule: Rule, isa: Isa) -> Self {
        let bytes = strips.stack_bytes() + Line::BYTES;
        Self {
            strips,
            isa,
            rule: CompiledRule::new(rule),
            now: vec![0; bytes],
            next: vec![0; bytes],
        }
    }

    /// Advances a group of `cells`, the whole array, into `after`, the group's own stretch of another.
    /// Returns `false`, and writes nothing, if it meets a byte that is neither 0 nor 1.
    #[must_use]
    pub fn advance(&mut self, cells: &[u8], group: usize, after: &mut [u8]) -> bool {
        let strips = &self.strips;
        let numbers = strips.in_group(group);
        // A group that is not full repeats its last strip.
        let layers =
            array::from_fn(|layer| strips.strip(numbers.start + layer.min(numbers.len() - 1)));
        let is_valid = self.isa.run(Load {
            strips,
            layers: &layers,
            cells,
            stack: &mut self.now,
        });
        if !is_valid {
            return false;
        }
        for _ in 0..strips.generations {
            fill_border(strips, &mut self.now);
            let step = Step {
                strips,
                now: &self.now,
                next: &mut self.next,
            };
            self.rule.run_on(self.isa, step);
            swap(&mut self.now, &mut self.next);
        }
        self.isa.run(Unload {
            strips,
            layers: &layers[..numbers.len()],
            stack: &self.now,
            cells: after,
        });
        true
    }
}

/// The index in a stack of the first cell of a window's row.
#[inline(always)]
fn row_start(strips: &Strips, y: usize) -> usize {
    (y + 1) * (strips.width + 2) + 1
}

fn fill_border(strips: &Strips, stack: &mut [u8]) {
    let pitch = strips.width + 2;
    let (above, rest) = stack[..strips.stack_bytes()].split_at_mut(pitch);
    let (rows, below) = rest.split_at_mut(strips.window_rows * pitch);
    let kept = if strips.wraps { u8::MAX } else { 0 };
    for row in rows.chunks_exact_mut(pitch) {
        row[0] = row[pitch - 2] & kept;
        row[pitch - 1] = row[1] & kept;
    }
    if strips.wraps {
        above.copy_from_slice(&rows[rows.len() - pitch..]);
        below.copy_from_slice(&rows[..pitch]);
    } else {
        // Nothing ever writes to the row above.
        below.fill(0);
    }
}

/// Stacks eight windows. Tells whether all bytes were 0 or 1.
struct Load<'a> {
    strips: &'a Strips,
    layers: &'a [Strip; LAYERS],
    cells: &'a [u8],
    stack: &'a mut [u8],
}

impl Task for Load<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<W: Word>(self) -> bool {
        let Strips { width, height, .. } = *self.strips;
        let mut seen = W::zero();
        for y in 0..self.strips.window_rows {
            let sources = self.layers.map(|strip| {
                let row = strip.window_top + y;
                strip.grid_start + width * if row < height { row } else { row - height }
            });
            let target = row_start(self.strips, y);
            for x in (0..width).step_by(W::BYTES) {
                let mut stacked = W::zero();
                for (layer, source) in sources.into_iter().enumerate() {
                    let word = load_up_to_end::<W>(self.cells, source + x);
                    seen = seen | word;
                    stacked = stacked | word.shift_up(layer);
                }
                stacked.store(self.stack, target + x);
            }
        }
        !seen.and_not(W::splat_byte(1)).any()
    }
}

/// One generation.
struct Step<'a> {
    strips: &'a Strips,
    now: &'a [u8],
    next: &'a mut [u8],
}

impl StepTask for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word, C: Circuit>(self, circuit: C) {
        let pitch = self.strips.width + 2;
        let length = (self.strips.window_rows * pitch - 2).next_multiple_of(W::BYTES);
        // Each of these starts a byte to the left of the cells that it is named for.
        let above = &self.now[..length + 2];
        let level = &self.now[pitch..][..length + 2];
        let below = &self.now[2 * pitch..][..length + 2];
        let next = &mut self.next[pitch + 1..][..length];
        for offset in (0..length).step_by(W::BYTES) {
            let cell = W::load(level, offset + 1);
            let last = reduce(circuit, below, offset);
            // A circuit gives two cells. The lower is not used, so the compiler drops its gates.
            let [upper, _] = circuit.next(Window {
                rows: [
                    reduce(circuit, above, offset),
                    reduce(circuit, level, offset),
                    last,
                    last,
                ],
                cells: [cell, cell],
            });
            upper.store(next, offset);
        }
    }
}

/// The circuit's row for the cells that follow the byte at `offset`.
#[inline(always)]
fn reduce<W: Word, C: Circuit>(circuit: C, bytes: &[u8], offset: usize) -> C::Row<W> {
    let three = &bytes[offset..][..W::BYTES + 2];
    circuit.row(W::load(three, 0), W::load(three, 1), W::load(three, 2))
}

/// Writes the strips' own rows, one strip after another.
struct Unload<'a> {
    strips: &'a Strips,
    layers: &'a [Strip],
    stack: &'a [u8],
    cells: &'a mut [u8],
}

impl Task for Unload<'_> {
    type Output = ();

    #[inline(always)]
    fn run<W: Word>(self) {
        let width = self.strips.width;
        let mut target = 0;
        for (layer, strip) in self.layers.iter().enumerate() {
            for y in strip.rows_above..strip.rows_above + strip.rows {
                let source = row_start(self.strips, y);
                for x in (0..width).step_by(W::BYTES) {
                    let word = W::load(self.stack, source + x).shift_down(layer) & W::splat_byte(1);
                    store_up_to_end(word, self.cells, target + x);
                }
                target += width;
            }
        }
    }
}

/// The word at `offset`, with zeros for whatever is past the end.
#[inline(always)]
fn load_up_to_end<W: Word>(bytes: &[u8], offset: usize) -> W {
    if offset + W::BYTES <= bytes.len() {
        W::load(bytes, offset)
    } else {
        padded(&bytes[offset..]).load(0)
    }
}

#[cold]
fn padded(bytes: &[u8]) -> Line {
    let mut line = Line::CLEAR;
    line.0[..bytes.len()].copy_from_slice(bytes);
    line
}

/// Puts at `offset` as much of a word as fits.
#[inline(always)]
fn store_up_to_end<W: Word>(word: W, bytes: &mut [u8], offset: usize) {
    if offset + W::BYTES <= bytes.len() {
        word.store(bytes, offset);
    } else {
        let mut line = Line::CLEAR;
        line.store(0, word);
        let rest = &mut bytes[offset..];
        rest.copy_from_slice(&line.0[..rest.len()]);
    }
}
