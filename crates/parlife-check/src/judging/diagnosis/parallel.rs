//! The mistakes that take several ranks.

use std::collections::BTreeSet;

use parlife_core::formats::answer::Statistic;
use parlife_core::{Edges, Result};

use super::search::{Case, Search};
use crate::cells::area::Area;
use crate::cells::partition::{MOST_RANKS, Partition, Site};
use crate::cells::set::CellSet;
use crate::judging::mistake::Mistake;
use crate::runs::outcome::Counts;
use crate::runs::solver::Trial;

pub(super) fn no_halo_exchange(search: &mut Search<'_>) -> Result<()> {
    let Case {
        problem,
        partitions,
        ..
    } = search.case;
    let wraps = problem.grid.edges() == Some(Edges::Wrap);
    for partition in partitions {
        if search.is_over() {
            break;
        }
        if !search.reaches_all_errors(&partition.seams(wraps, wraps), Site::Lines)
            || !search.reaches_any_error(&partition.seams(false, false), Site::Lines)
        {
            continue;
        }
        for edges in edges_of_lone_blocks(partition, wraps) {
            if let Some(counts) = run_blocks(search, partition, edges)? {
                search.offer(Mistake::NoHaloExchange(partition.blocks), counts);
            }
        }
    }
    Ok(())
}

/// What a block may take for its neighbours, when it hears nothing from them.
fn edges_of_lone_blocks(partition: &Partition, wraps: bool) -> Vec<[Edges; 2]> {
    use Edges::{Dead, Wrap};

    match (wraps, partition.blocks.across, partition.blocks.down) {
        (false, ..) => vec![[Dead, Dead]],
        // A strip can wrap along its length with no help.
        (true, 1, _) => vec![[Wrap, Dead], [Dead, Dead], [Wrap, Wrap]],
        (true, _, 1) => vec![[Dead, Wrap], [Dead, Dead], [Wrap, Wrap]],
        (true, ..) => vec![[Dead, Dead], [Wrap, Wrap]],
    }
}

/// The counts over all blocks, if each of them alone gives the submission's cells.
fn run_blocks(
    search: &mut Search<'_>,
    partition: &Partition,
    edges: [Edges; 2],
) -> Result<Option<Counts>> {
    let mut counts = Counts::default();
    for (_, block) in partition.areas() {
        match search.run(Trial::Block(block, edges))? {
            Some(outcome) if search.has_cells_in(block, outcome) => {
                counts = counts + outcome.counts
            }
            _ => return Ok(None),
        }
    }
    // The submission may have more cells, outside the grid.
    let population = search.case.submission.cells.population();
    let has_no_others =
        search.case.problem.is_summary || counts.population == i128::from(population);
    Ok(has_no_others.then_some(counts))
}

pub(super) fn halos_without_corners(search: &mut Search<'_>) -> Result<()> {
    let grid = search.case.problem.grid;
    let wraps = grid.edges() == Some(Edges::Wrap);
    for partition in search.case.partitions {
        // On a torus even strips have corners, where their seams cross the edges.
        let is_telling =
            |across, down| search.reaches_any_error(&partition.seams(across, down), Site::Corners);
        if !search.is_over()
            && search.reaches_all_errors(&partition.seams(wraps, wraps), Site::Corners)
            && (is_telling(wraps, false) || is_telling(false, wraps))
        {
            search.try_run(
                Mistake::HalosWithoutCorners(partition.blocks),
                Trial::WithoutCorners(grid, partition.clone()),
            )?;
        }
    }
    Ok(())
}

/// The mistakes of ranks that have the right cells, and print them wrongly.
pub(super) fn misprints(search: &mut Search<'_>) -> Result<()> {
    let Case {
        problem,
        partitions,
        submission,
        ..
    } = search.case;
    let (Some(bounds), Some(size)) = (submission.cells.bounds(), problem.grid.size()) else {
        return Ok(());
    };
    if problem.is_summary {
        return Ok(());
    }
    let grid = Area::of_size(size);
    for partition in partitions {
        for (rank, block) in partition.areas() {
            if !search.is_over() && shows_only(search.case, bounds, block, grid) {
                let blocks = partition.blocks;
                let mistake = Mistake::OnlyOneRank { rank, blocks };
                offer_with_own_counts(search, mistake, block)?;
            }
        }
    }
    for partition in partitions {
        if !search.is_over() && shows_stacked(search.case, bounds, partition) {
            let counts = search.case.right.counts;
            search.offer(Mistake::LocalCoordinates(partition.blocks), counts);
        }
    }
    Ok(())
}

/// Whether the submission, whose cells lie within `bounds`, is one block of the right result: in its
/// place on the grid, or counted from its own corner.
fn shows_only(case: Case<'_>, bounds: Area, block: Area, grid: Area) -> bool {
    let (right, given) = (&case.right.cells, &case.submission.cells);
    let may_be_in_place = case.submission.may_show(grid) && block.encloses(bounds);
    let may_be_moved =
        case.submission.may_show(block) && Area::of_size(block.size()).encloses(bounds);
    let is_at = |corner| {
        right
            .stacked([block], corner)
            .is_ok_and(|part| part.equals(given))
    };
    (may_be_in_place || may_be_moved)
        && right.population_in(block) == given.population()
        && (may_be_in_place && is_at(block.corner()) || may_be_moved && is_at((0, 0)))
}

/// Whether it is all the blocks of the right result, each counted from its own corner.
fn shows_stacked(case: Case<'_>, bounds: Area, partition: &Partition) -> bool {
    let (right, submission) = (&case.right.cells, case.submission);
    let blocks = || partition.areas().map(|(_, block)| block);
    let (width, height) = blocks()
        .map(Area::size)
        .fold((0, 0), |largest, (width, height)| {
            (width.max(largest.0), height.max(largest.1))
        });
    let listed = submission.cells.population() + submission.repeats.count;
    let is_stack = |stack: CellSet| stack.equals(&submission.cells);
    Area::of_size((width, height)).encloses(bounds)
        && (submission.size.is_some() || listed == right.population())
        && right.stacked(blocks(), (0, 0)).is_ok_and(is_stack)
}

/// The rows below an equal share for each rank may be left out of the run or only of the printout.
/// They are then absent, dead, or as they were at the start.
pub(super) fn dropped_rows(search: &mut Search<'_>) -> Result<()> {
    let Case {
        problem,
        right,
        submission,
        ..
    } = search.case;
    let (Some((width, height)), Some(edges)) = (problem.grid.size(), problem.grid.edges()) else {
        return Ok(());
    };
    let given = &submission.cells;
    let grid = Area::of_size((width, height));
    let remainders: BTreeSet<_> = (2..=MOST_RANKS).map(|ranks| height % ranks).collect();
    for rows in remainders.into_iter().filter(|&rows| rows > 0) {
        let mistake = Mistake::RemainderDropped { rows };
        let kept = Area::of_size((width, height - rows));
        let dropped = Area {
            top: kept.bottom + 1,
            ..grid
        };
        let left_over = given.population_in(dropped);
        let are_untouched =
            || given.fingerprint_in(dropped) == problem.start.fingerprint_in(dropped);
        if search.is_over()
            || !(submission.may_show(kept) || submission.may_show(grid))
            || left_over > 0 && !are_untouched()
            || given.population_in(kept) + left_over < given.population()
        {
            continue;
        }
        let kept_are_right = || given.fingerprint_in(kept) == right.cells.fingerprint_in(kept);
        if given.population() > left_over && kept_are_right() {
            offer_with_own_population(search, mistake, right.counts);
        }
        if let Some(outcome) = search.run(Trial::Block(kept, [edges; 2]))?
            && search.has_cells_in(kept, outcome)
        {
            offer_with_own_population(search, mistake, outcome.counts);
        }
    }
    Ok(())
}

/// Offers a mistake with these counts, and with the population that was printed in their place.
fn offer_with_own_population(search: &mut Search<'_>, mistake: Mistake, counts: Counts) {
    search.offer(mistake, counts);
    if !search.case.problem.is_summary {
        let population = search.case.submission.cells.population().into();
        search.offer(
            mistake,
            Counts {
                population,
                ..counts
            },
        );
    }
}

/// A rank that prints only its own cells may give the grid's counts, or its own.
fn offer_with_own_counts(search: &mut Search<'_>, mistake: Mistake, block: Area) -> Result<()> {
    offer_with_own_population(search, mistake, search.case.right.counts);
    if !search.is_over()
        && let Some(counts) = counts_if_stated(search, block)?
    {
        search.offer(mistake, counts);
    }
    Ok(())
}

pub(super) fn one_rank_totals(search: &mut Search<'_>) -> Result<()> {
    for partition in search.case.partitions {
        for (rank, block) in partition.areas() {
            if search.is_over() {
                return Ok(());
            }
            if let Some(counts) = counts_if_stated(search, block)? {
                let blocks = partition.blocks;
                let mistake = Mistake::OneRankTotals { rank, blocks };
                let population = search.case.right.counts.population;
                search.offer(mistake, counts);
                search.offer(
                    mistake,
                    Counts {
                        population,
                        ..counts
                    },
                );
            }
        }
    }
    Ok(())
}

/// The counts of a block in the right run, if its totals may be those that the submission states.
fn counts_if_stated(search: &mut Search<'_>, block: Area) -> Result<Option<Counts>> {
    let Case {
        problem,
        right,
        submission,
        ..
    } = search.case;
    let stated = [Statistic::Births, Statistic::Deaths].map(|name| submission.stated(name));
    // Totals that were never counted are those of any empty block.
    let ([Some(births @ 1..), Some(deaths @ 0..)] | [Some(births @ 0), Some(deaths @ 1..)]) =
        stated
    else {
        return Ok(None);
    };
    // Births less deaths is the block's growth, which is known without a run.
    let population = i128::from(right.cells.population_in(block));
    let growth = population - i128::from(problem.start.population_in(block));
    if births - deaths != growth {
        return Ok(None);
    }
    Ok(search.births_within(block)?.map(|births| Counts {
        population,
        births,
        deaths: births - growth,
    }))
}
