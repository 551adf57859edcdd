//! The canonical name of an object, as apgsearch and Catagolue spell it.
//!
//! A prefix gives the kind: `xs` and the population of a still life, or `xp` and `xq` with the period
//! of an oscillator and a spaceship. After `_` come the cells in *extended Wechsler format*: strips
//! of five rows, with a digit of base 32 for each column. Of all phases and orientations, the
//! shortest spelling is taken, and among those the first in ASCII order.

use parlife_model::{Result, Rule, refuse};

use crate::geometry::{Bounds, Cell};
use crate::orbit::for_each_phase;
use crate::plane::Plane;
use crate::progress::Progress;
use crate::track::Motion;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

const STRIP_HEIGHT: i64 = 5;

/// The most empty columns that one `y` and a digit stand for.
const LONGEST_GAP: i64 = 39;

/// An object that is wider or higher in every phase is *oversized*, and its cells are not spelled out.
const LONGEST_SIDE: i64 = 10_000;

/// Fails unless a rule's objects have apgcodes, which a census needs too.
pub fn check_apgcodes(rule: Rule) -> Result<()> {
    let reason = if rule.fills_empty_space() {
        "has B0, which fills the space around an object"
    } else if !rule.is_isotropic() {
        "changes when it is turned or mirrored"
    } else {
        return Ok(());
    };
    refuse!(
        UnsupportedRule,
        "rule {rule} {reason}, so it has no apgcodes and no census"
    )
}

/// The apgcode of some cells that have this motion.
pub(crate) fn apgcode(
    plane: &mut Plane,
    cells: &[Cell],
    motion: Motion,
    progress: &mut Progress<'_, '_>,
) -> Result<String> {
    let mut best: Option<String> = None;
    for_each_phase(plane, cells, motion.period, progress, |phase| {
        if Bounds::around(phase).longer_side() <= LONGEST_SIDE {
            let spellings = orientations(phase).map(|cells| spell(&cells));
            let candidates = spellings.chain(best.take());
            best = candidates.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        }
    })?;
    let kind = match motion {
        Motion::STILL => format!("s{}", cells.len()),
        _ if motion.is_stationary() => format!("p{}", motion.period),
        _ => format!("q{}", motion.period),
    };
    Ok(match best {
        Some(spelling) => format!("x{kind}_{spelling}"),
        None => format!("ov_{kind}"),
    })
}

/// The eight rotations and reflections.
fn orientations(cells: &[Cell]) -> impl Iterator<Item = Vec<Cell>> {
    let images: [fn(Cell) -> Cell; 8] = [
        |Cell { x, y }| Cell::new(x, y),
        |Cell { x, y }| Cell::new(-x, y),
        |Cell { x, y }| Cell::new(x, -y),
        |Cell { x, y }| Cell::new(-x, -y),
        |Cell { x, y }| Cell::new(y, x),
        |Cell { x, y }| Cell::new(-y, x),
        |Cell { x, y }| Cell::new(y, -x),
        |Cell { x, y }| Cell::new(-y, -x),
    ];
    images
        .into_iter()
        .map(|image| cells.iter().copied().map(image).collect())
}

/// The cells in extended Wechsler format.
fn spell(cells: &[Cell]) -> String {
    let corner = Bounds::around(cells).min;
    // Each cell as its column of its strip, and its bit in that column's digit.
    let place = |&cell: &Cell| {
        let Cell { x, y } = cell - corner;
        (Cell::new(x, y / STRIP_HEIGHT), 1u8 << (y % STRIP_HEIGHT))
    };
    let mut places: Vec<_> = cells.iter().map(place).collect();
    places.sort_unstable();

    let mut text = String::new();
    let mut next = Cell::ZERO;
    for column in places.chunk_by(|a, b| a.0 == b.0) {
        let position = column[0].0;
        while next.y < position.y {
            text.push('z');
            next = Cell::new(0, next.y + 1);
        }
        push_gap(&mut text, position.x - next.x);
        let digit: u8 = column.iter().map(|(_, bit)| bit).sum();
        text.push(DIGITS[usize::from(digit)].into());
        next.x = position.x + 1;
    }
    text
}

fn push_gap(text: &mut String, mut columns: i64) {
    while columns > 0 {
        let part = columns.min(LONGEST_GAP);
        match part {
            1 => text.push('0'),
            2 => text.push('w'),
            3 => text.push('x'),
            _ => text.extend(['y', DIGITS[part as usize - 4].into()]),
        }
        columns -= part;
    }
}
