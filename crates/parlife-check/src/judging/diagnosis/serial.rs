//! The mistakes that a program can make on one rank.

use parlife_core::{Axis, Edges, Grid, Result, Rule};

use super::search::{Case, Search};
use crate::cells::partition::{Partition, Site};
use crate::judging::mistake::Mistake;
use crate::runs::outcome::{Counts, Outcome};

use crate::runs::solver::{Order, Trial};

/// The mistakes that need no run of their own.
pub(super) fn slips(search: &mut Search<'_>) {
    let Case { problem, right, .. } = search.case;
    let initial = Counts {
        population: problem.start.population().into(),
        ..Counts::default()
    };
    let start = (problem.generations > 1).then(|| Outcome::new(&problem.start, initial));
    for (mistake, outcome) in [
        (Mistake::OneGenerationTooFew, right.before),
        (Mistake::OneGenerationTooMany, right.after),
        (Mistake::NeverAdvanced, start),
    ] {
        if let Some(outcome) = outcome.filter(|&outcome| search.has_cells_of(outcome)) {
            search.offer_as_equal(mistake, outcome.counts);
        }
    }
    if search.has_right_cells() {
        miscounts(search, initial.population);
    } else {
        misprints(search);
    }
}

/// The mistakes of a program that has the right cells, and prints them wrongly.
fn misprints(search: &mut Search<'_>) {
    let Case {
        right, submission, ..
    } = search.case;
    let given = &submission.cells;
    if right.cells.becomes(given, |(x, y)| (y, x)) {
        search.offer_as_equal(Mistake::SwappedCoordinates, right.counts);
    }
    if submission.size.is_none() && right.cells.becomes(given, |(x, y)| (x + 1, y + 1)) {
        search.offer_as_equal(Mistake::CountedFromOne, right.counts);
    }
}

/// The mistakes of a program that prints the right cells, and counts them wrongly.
fn miscounts(search: &mut Search<'_>, initial_cells: i128) {
    let right = search.case.right;
    let Counts { births, deaths, .. } = right.counts;
    let mut offer = |mistake, births, deaths| {
        let counts = Counts {
            births,
            deaths,
            ..right.counts
        };
        search.offer_as_equal(mistake, counts);
    };
    let with_initial_cells = births.saturating_add(initial_cells);
    offer(Mistake::InitialCellsAsBirths, with_initial_cells, deaths);
    offer(Mistake::SwappedTotals, deaths, births);
    if let Some(Outcome { counts: before, .. }) = right.before {
        offer(
            Mistake::LastGenerationTotals,
            births - before.births,
            deaths - before.deaths,
        );
    }
}

/// Other edges, and swapped sides.
pub(super) fn other_grids(search: &mut Search<'_>) -> Result<()> {
    use Edges::{Dead, Wrap};

    let grid = search.case.problem.grid;
    let mut grids = Vec::new();
    if let Some(edges) = grid.edges() {
        let other = if edges == Wrap { Dead } else { Wrap };
        grids.push((Mistake::OtherEdges(other), with_edges(grid, other, other)?));
    }
    if grid.x != grid.y {
        let swapped = Grid {
            x: grid.y,
            y: grid.x,
        };
        grids.push((Mistake::SwappedSides, swapped));
    }
    if grid.size().is_some() {
        grids.push((
            Mistake::WrapsOnlyLeftAndRight,
            with_edges(grid, Wrap, Dead)?,
        ));
        grids.push((
            Mistake::WrapsOnlyTopAndBottom,
            with_edges(grid, Dead, Wrap)?,
        ));
    }
    for (mistake, grid) in grids {
        search.try_run(mistake, Trial::Grid(grid))?;
    }
    Ok(())
}

pub(super) fn wrapping_without_corners(search: &mut Search<'_>) -> Result<()> {
    let grid = search.case.problem.grid;
    let Some(size) = grid.size() else {
        return Ok(());
    };
    let whole = Partition::whole(size);
    let site = match grid.edges() {
        Some(Edges::Wrap) => Site::Corners,
        _ => Site::Lines,
    };
    if !search.reaches_all_errors(&whole.seams(true, true), site) {
        return Ok(());
    }
    let torus = with_edges(grid, Edges::Wrap, Edges::Wrap)?;
    search.try_run(
        Mistake::WrapsWithoutCorners,
        Trial::WithoutCorners(torus, whole),
    )
}

/// A cell that counts itself, and the rules with one count more or fewer than the job's.
pub(super) fn other_rules(search: &mut Search<'_>) -> Result<()> {
    let Some((birth, survival)) = search.case.problem.rule.masks() else {
        return Ok(());
    };
    let rule = Rule::from_masks;
    search.try_run(
        Mistake::CountsItself,
        Trial::Rule(rule(birth, survival >> 1)),
    )?;
    for count in 0..=8 {
        let bit = 1 << count;
        for other in [rule(birth, survival ^ bit), rule(birth ^ bit, survival)] {
            search.try_run(Mistake::OtherRule(other), Trial::Rule(other))?;
        }
    }
    Ok(())
}

pub(super) fn in_place(search: &mut Search<'_>) -> Result<()> {
    for order in [Order::RowByRow, Order::ColumnByColumn] {
        search.try_run(Mistake::UpdatedInPlace, Trial::InPlace(order))?;
    }
    Ok(())
}

/// A grid with other edges, on those of its axes that are bounded.
fn with_edges(grid: Grid, x_edges: Edges, y_edges: Edges) -> Result<Grid> {
    let changed = |axis: Axis, edges| match axis.size() {
        Some(length) => Axis::bounded("side", length, edges),
        None => Ok(axis),
    };
    Ok(Grid {
        x: changed(grid.x, x_edges)?,
        y: changed(grid.y, y_edges)?,
    })
}
