//! Taking a periodic cluster apart into objects that do not need each other.
//!
//! Follow the cells through one period. Those that touch, or that together make or keep a cell
//! alive, belong to one *island*. Islands can then affect each other in only one way: by crowding a
//! dead cell in which some of them alone would cause a birth. Each such place is a *constraint*.
//!
//! If the islands can be dealt into several parts that break no constraint, each part repeats by
//! itself. The cluster is then a pseudo still life, a pseudo oscillator or a flotilla, such as two
//! blocks side by side. Otherwise it is one object, such as a table on a table, or a pulsar.

use std::mem;

use parlife_model::{Result, Rule};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::geometry::Cell;
use crate::orbit::for_each_phase;
use crate::plane::Plane;
use crate::progress::Progress;
use crate::track::Motion;

/// Some pseudo still lifes come apart in three or four, but not in two. None needs more.
const MOST_PARTS: usize = 4;

/// After this many steps of one search for parts, it is given up.
const LONGEST_SEARCH: usize = 1 << 20;

/// About what [`Islands`] takes for each live cell, mostly for the dead ones around it.
const BYTES_TO_FOLLOW_A_CELL: u64 = 2048;

/// For each of the nine cells around a dead cell, its island if it is alive.
type Constraint = [Option<usize>; 9];

/// The parts of some sorted cells that have this motion, or `None` if they are one object. A part may
/// have parts of its own.
pub(crate) fn split(
    plane: &mut Plane,
    rule: &Rule,
    cells: &[Cell],
    motion: Motion,
    progress: &mut Progress<'_, '_>,
) -> Result<Option<Vec<Vec<Cell>>>> {
    plane.check_room(cells.len() as u64 * BYTES_TO_FOLLOW_A_CELL)?;
    let mut islands = Islands::new(rule, cells);
    for_each_phase(plane, cells, motion.period, progress, |phase| {
        islands.follow(phase)
    })?;
    for (index, &cell) in cells.iter().enumerate() {
        let descendant = islands.ancestors[&(cell + motion.displacement)];
        islands.sets.join(index, descendant);
    }
    let (island_of_cell, count) = islands.sets.numbered();
    let renumber = |constraint: Constraint| constraint.map(|cell| Some(island_of_cell[cell?]));
    let constraints: FxHashSet<_> = islands.constraints.into_iter().map(renumber).collect();

    let Some(part_of_island) = deal(rule, count, constraints) else {
        return Ok(None);
    };
    let mut parts = vec![Vec::new(); count];
    for (&cell, island) in cells.iter().zip(island_of_cell) {
        parts[part_of_island[island]].push(cell);
    }
    parts.retain(|part| !part.is_empty());
    Ok(Some(parts))
}

/// The islands, as sets of the cells of the first phase.
struct Islands<'a> {
    rule: &'a Rule,
    sets: DisjointSets,
    /// For each live cell of the present phase, the index of a cell of the first that it stems from.
    ancestors: FxHashMap<Cell, usize>,
    /// In terms of those indices.
    constraints: FxHashSet<Constraint>,
}

impl<'a> Islands<'a> {
    fn new(rule: &'a Rule, cells: &[Cell]) -> Self {
        Self {
            rule,
            sets: DisjointSets::new(cells.len()),
            ancestors: cells.iter().copied().zip(0..).collect(),
            constraints: FxHashSet::default(),
        }
    }

    /// Goes from the present phase, which has these cells, to the next.
    fn follow(&mut self, phase: &[Cell]) {
        let ancestors = mem::take(&mut self.ancestors);
        let mut surroundings: FxHashMap<Cell, Constraint> = FxHashMap::default();
        surroundings.reserve(6 * phase.len());
        for cell in phase {
            for (direction, neighbour) in cell.neighbourhood().into_iter().enumerate() {
                surroundings.entry(neighbour).or_default()[8 - direction] = Some(ancestors[cell]);
            }
        }
        for (cell, around) in surroundings {
            let is_alive = around[4].is_some();
            let will_live = lives_with(self.rule, &around, |_| true);
            if is_alive || will_live {
                let ancestor = self.sets.join_all(&around);
                if will_live {
                    self.ancestors.insert(cell, ancestor);
                }
            } else {
                let around = around.map(|cell| Some(self.sets.find(cell?)));
                if can_be_broken(self.rule, &around) {
                    self.constraints.insert(around);
                }
            }
        }
    }
}

/// Whether the cell in the middle is alive next, if only the islands that are `present` are there.
fn lives_with(rule: &Rule, around: &Constraint, present: impl Fn(usize) -> bool) -> bool {
    let is_alive = |island: &Option<usize>| u16::from(island.is_some_and(&present));
    rule.next_state(
        around
            .iter()
            .fold(0, |cells, island| cells << 1 | is_alive(island)),
    )
}

/// Whether any choice of the islands would cause a birth.
fn can_be_broken(rule: &Rule, constraint: &Constraint) -> bool {
    // The cells of each island, in the place of the first of them.
    let mut cells_of = [0u16; 9];
    for (index, island) in constraint
        .iter()
        .enumerate()
        .filter(|(_, island)| island.is_some())
    {
        let first = constraint
            .iter()
            .position(|other| other == island)
            .unwrap_or(index);
        cells_of[first] |= 0o400 >> index;
    }
    any_birth(rule, 0, &cells_of)
}

/// Whether the `chosen` cells cause a birth together with any choice of the `others`.
fn any_birth(rule: &Rule, chosen: u16, others: &[u16]) -> bool {
    match others {
        [] => rule.next_state(chosen),
        [0, rest @ ..] => any_birth(rule, chosen, rest),
        [cells, rest @ ..] => {
            any_birth(rule, chosen, rest) || any_birth(rule, chosen | cells, rest)
        }
    }
}

/// Whether no part alone causes a birth.
fn holds(rule: &Rule, constraint: &Constraint, part_of: &[usize]) -> bool {
    let gives_birth = |part| lives_with(rule, constraint, |island| part_of[island] == part);
    !constraint
        .iter()
        .flatten()
        .any(|&island| gives_birth(part_of[island]))
}

/// A part for each of so many islands, if there is a way to make more than one.
fn deal(rule: &Rule, count: usize, constraints: FxHashSet<Constraint>) -> Option<Vec<usize>> {
    if count == 1 {
        return None;
    }
    let mut groups = DisjointSets::new(count);
    // Each constraint goes with the last of its islands, when a search can first test it.
    let mut by_last_island = vec![Vec::new(); count];
    for constraint in constraints {
        if can_be_broken(rule, &constraint) {
            groups.join_all(&constraint);
            by_last_island[*constraint.iter().flatten().max()?].push(constraint);
        }
    }
    let (group_of_island, groups) = groups.numbered();
    if groups > 1 {
        return Some(group_of_island);
    }
    let all_apart: Vec<usize> = (0..count).collect();
    let mut constraints = by_last_island.iter().flatten();
    if constraints.all(|constraint| holds(rule, constraint, &all_apart)) {
        return Some(all_apart);
    }
    (2..=MOST_PARTS).find_map(|parts| search(rule, &by_last_island, parts))
}

/// Backtracks through the ways to deal the islands into at least two and at most `parts` parts.
fn search(rule: &Rule, by_last_island: &[Vec<Constraint>], parts: usize) -> Option<Vec<usize>> {
    // The parts of the islands so far. The first stays in part 0.
    let mut part_of = vec![0, 0];
    for _ in 0..LONGEST_SEARCH {
        let constraints = &by_last_island[part_of.len() - 1];
        if constraints
            .iter()
            .all(|constraint| holds(rule, constraint, &part_of))
        {
            if part_of.len() < by_last_island.len() {
                part_of.push(0);
                continue;
            }
            if part_of.iter().any(|&part| part != 0) {
                return Some(part_of);
            }
        }
        while part_of.pop_if(|part| *part == parts - 1).is_some() {}
        *part_of[1..].last_mut()? += 1;
    }
    None
}

/// Union-find. Each set is known by its least member.
struct DisjointSets {
    parents: Vec<usize>,
}

impl DisjointSets {
    fn new(count: usize) -> Self {
        Self {
            parents: (0..count).collect(),
        }
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    fn join(&mut self, first: usize, second: usize) -> usize {
        let (first, second) = (self.find(first), self.find(second));
        self.parents[first.max(second)] = first.min(second);
        first.min(second)
    }

    /// Joins some members, of which there must be one, and gives one of them.
    fn join_all(&mut self, members: &Constraint) -> usize {
        let members = members.iter().flatten().copied();
        members
            .reduce(|a, b| self.join(a, b))
            .expect("there is a member")
    }

    /// The number of each member's set, counted from 0, and how many sets there are.
    fn numbered(&mut self) -> (Vec<usize>, usize) {
        let mut numbers = Vec::with_capacity(self.parents.len());
        let mut count = 0;
        for member in 0..self.parents.len() {
            let least = self.find(member);
            if least == member {
                numbers.push(count);
                count += 1;
            } else {
                numbers.push(numbers[least]);
            }
        }
        (numbers, count)
    }
}
