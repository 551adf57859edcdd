//! Looking ahead to the cap, for a pattern that keeps growing.
//!
//! A gun or a rake keeps ever more tiles awake, so on a `Plane` its time grows with the square
//! of the generations. A *scout* is an engine for large patterns, which gets to the cap far sooner.
//! What is stable stays so, and a survey at the cap therefore tells what the earlier ones would have.

use parlife_model::{ErrorKind, Result};

use crate::geometry::{BYTES_A_CELL, Cell};
use crate::plane::Plane;
use crate::progress::Progress;

/// A soup of a haul with more cells is not followed.
const MOST_CELLS_IN_A_HAUL: u64 = 1 << 17;

/// A hop is at most this part of the generations so far, unless it is the shortest.
const HOPS_TO_DOUBLE: u64 = 32;
const SHORTEST_HOP: u64 = 256;

/// A pattern on the plane, in an engine for large ones.
pub trait Scout {
    /// Advances, and calls `on_progress` several times a second.
    fn advance(
        &mut self,
        generations: u64,
        on_progress: &mut dyn FnMut() -> Result<()>,
    ) -> Result<()>;

    /// The number of live cells.
    fn population(&self) -> u64;

    /// The longer side of the box around them.
    fn side(&self) -> u64;

    /// The live cells, in any order.
    fn cells(&self) -> Result<Vec<Cell>>;
}

/// Makes a scout of some cells, which may take so many bytes.
pub type NewScout = dyn Fn(&[Cell], u64) -> Result<Box<dyn Scout>>;

/// Whether a number is well above what it was.
pub(crate) fn has_grown(number: u64, earlier: u64) -> bool {
    number > earlier.saturating_add(earlier / 4)
}

/// A way to the cap.
pub(crate) enum LookAhead<'a> {
    /// For a single pattern, with its cells at generation 0. It may also have a period that is too
    /// long for the survey at the cap.
    Pattern(&'a NewScout, &'a [Cell]),
    /// For a soup of a haul, where such a period does not count.
    Soup(&'a NewScout),
}

impl LookAhead<'_> {
    /// The cells that `plane` will have at the cap. It gives `None` if they cannot stand in for the
    /// run, or do not fit in memory.
    pub(crate) fn cells_at_cap(
        self,
        plane: &Plane,
        cap: u64,
        progress: &mut Progress<'_, '_>,
    ) -> Result<Option<Vec<Cell>>> {
        let outcome = match self {
            Self::Pattern(new_scout, cells) => {
                follow_pattern(new_scout, cells, plane, cap, progress)
            }
            Self::Soup(new_scout) => follow_soup(new_scout, plane, cap, progress),
        };
        match outcome {
            Err(error) if error.kind() == ErrorKind::Memory => Ok(None),
            outcome => outcome,
        }
    }
}

/// The generations from one look at a scout to the next.
struct Hop {
    start: u64,
    /// At the start.
    population: u64,
    /// What the side cannot have exceeded, since it gains at most two cells in a generation.
    longest_side: u64,
}

/// Goes on for as long as the population keeps growing, as that of an oscillator with a long period
/// would not. It gives the cells only if the whole cannot have come back on the way.
fn follow_pattern(
    new_scout: &NewScout,
    first_cells: &[Cell],
    plane: &Plane,
    cap: u64,
    progress: &mut Progress<'_, '_>,
) -> Result<Option<Vec<Cell>>> {
    let mut scout = new_scout(first_cells, plane.spare_memory())?;
    let mut hops = Vec::new();
    let mut generation = 0;
    while generation < cap {
        let length = hop_length(generation, cap);
        hops.push(Hop {
            start: generation,
            population: scout.population(),
            longest_side: scout.side().saturating_add(2 * length),
        });
        scout.advance(length, &mut || progress.report())?;
        generation += length;
        if generation < plane.generation() {
            continue;
        }
        progress.generation = generation;
        let population = scout.population();
        let is_growing =
            first_half(&hops, generation).all(|hop| has_grown(population, hop.population));
        if !is_growing || population > plane.spare_memory() / BYTES_A_CELL {
            return Ok(None);
        }
    }
    // What has come back by the cap looks there as it did in the first half of the run.
    let side = scout.side();
    let is_new = first_half(&hops, cap).all(|hop| side > hop.longest_side);
    is_new.then(|| scout.cells()).transpose()
}

/// The hops that cover the first half of so many generations.
fn first_half(hops: &[Hop], generations: u64) -> impl Iterator<Item = &Hop> {
    hops.iter().filter(move |hop| hop.start <= generations / 2)
}

/// A power of two, as HashLife likes, unless that would pass the cap.
fn hop_length(generation: u64, cap: u64) -> u64 {
    let length = 1 << (generation / HOPS_TO_DOUBLE).max(SHORTEST_HOP).ilog2();
    (cap - generation).min(length)
}

/// Goes on unless the soup seems to explode, which a haul's own limit ends sooner.
fn follow_soup(
    new_scout: &NewScout,
    plane: &Plane,
    cap: u64,
    progress: &mut Progress<'_, '_>,
) -> Result<Option<Vec<Cell>>> {
    // What grows along a line seldom gains a cell in each generation.
    let explodes =
        |population: u64, generation: u64| population > generation.min(MOST_CELLS_IN_A_HAUL);
    let mut generation = plane.generation();
    if explodes(plane.population(), generation) {
        return Ok(None);
    }
    let mut scout = new_scout(&plane.cells(), plane.spare_memory())?;
    while generation < cap {
        let length = (cap - generation).min(generation / 4);
        scout.advance(length, &mut || progress.report())?;
        generation += length;
        if explodes(scout.population(), generation) {
            return Ok(None);
        }
    }
    scout.cells().map(Some)
}
