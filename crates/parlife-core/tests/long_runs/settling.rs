//! Transients and periods.

use parlife_core::Error;

use super::*;

fn check(start: &Start, story: &Story, ranks: usize, cap: u64) {
    let expected = story
        .cycle
        .filter(|cycle| cycle.transient + cycle.period <= cap);
    let end = expected.map_or(cap, |cycle| cycle.transient);
    let found = on_ranks(ranks, |cluster| {
        let mut life = start.simulation(cluster, &settings())?;
        Ok((
            life.advance_until_settled(cap)?,
            life.generation(),
            state(&life)?,
        ))
    });
    assert_eq!(
        found,
        (expected, end, story.at(end)),
        "cap {cap} on {ranks} ranks"
    );
}

/// Checks the caps on either side of the least that settles, and one far above.
fn check_around_the_limit(start: &Start, ranks: usize, limit: u64) -> Option<Cycle> {
    let story = start.story(limit);
    let least = story.cycle.map(|cycle| cycle.transient + cycle.period);
    for cap in least.map_or(vec![0, limit], |least| {
        vec![least - 1, least, least + 30, 1 << 60]
    }) {
        check(start, &story, ranks, cap);
    }
    story.cycle
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn cycles_are_the_references(start in starts(), ranks in rank_counts()) {
        check_around_the_limit(&start, ranks, 1500);
    }
}

/// OEIS A179412.
#[test]
fn a_small_torus_has_period_132_though_its_populations_have_66() {
    let start = Start::torus(
        (8, 8),
        &[
            (1, 2),
            (2, 2),
            (1, 3),
            (3, 3),
            (2, 4),
            (3, 4),
            (2, 5),
            (3, 5),
        ],
    );
    for ranks in [1, 4] {
        assert_eq!(
            check_around_the_limit(&start, ranks, 200),
            Some(Cycle {
                transient: 0,
                period: 132
            })
        );
    }
}

#[test]
fn a_glider_circles_a_torus_while_something_else_dies() {
    let diehard =
        [(6, 0), (0, 1), (1, 1), (1, 2), (5, 2), (6, 2), (7, 2)].map(|(x, y)| (x + 45, y + 12));
    let start = Start::torus((67, 71), &[&GLIDER[..], &diehard].concat());
    let cycle = check_around_the_limit(&start, 1, 20_000);
    assert_eq!(
        cycle,
        Some(Cycle {
            transient: 130,
            period: 4 * 67 * 71
        })
    );
}

/// These run long enough to go back to a copy made on the way.
#[test]
fn soups_that_take_thousands_of_generations() {
    let transient = |seed: u64| {
        let start = Start::soup((100, 90), Edges::Wrap, Rule::LIFE, seed);
        check_around_the_limit(&start, 1 + seed as usize % 2, 6000).map(|cycle| cycle.transient)
    };
    assert!((0..4).map(transient).max() > Some(Some(2000)));
}

#[test]
fn copies_outlast_a_move_of_the_cuts() {
    let run = |ranks| {
        on_ranks(ranks, |cluster| {
            // The first cuts share out lone cells, which die at once. Then a box of soup is all the work.
            let mut start = Start::soup((700, 700), Edges::Dead, "B5678/S45678".parse()?, 1);
            start.size = (9000, 9000);
            start.cells.extend(
                (0..10_000).map(|index| (2000 + index % 100 * 70, 2000 + index / 100 * 70)),
            );
            let mut life = start.simulation(cluster, &settings())?;
            // A search that was stopped goes on, here with other cuts than its first copy has.
            assert!(
                life.find_cycle(10_000, false, |_| Err(Error::new(
                    parlife_core::ErrorKind::Invalid,
                    "stop"
                )))
                .is_err()
            );
            life.rebalance()?;
            Ok((
                (
                    life.advance_until_settled(10_000)?,
                    life.hash(),
                    life.totals(),
                ),
                life.workload().moves,
            ))
        })
    };
    let ((alone, _), (shared, moves)) = (run(1), run(3));
    assert!(alone.0.is_some() && moves > 0);
    assert_eq!(shared, alone);
}

#[test]
fn a_search_with_no_room_for_its_copies_is_refused_at_once() -> Result<()> {
    let soup = |max_memory| -> Result<_> {
        let settings = Settings {
            max_memory,
            ..settings()
        };
        let mut life = Simulation::new(Grid::new(300, 300, Edges::Dead)?, Rule::LIFE, &settings)?;
        life.fill(Soup::new(0.5, 1)?).map(|()| life)
    };
    let plain = soup(0).err().unwrap().shortfall().unwrap().needed;
    let mut life = soup(plain as u64)?;
    let refusal = life.advance_until_settled(100_000).unwrap_err();
    let needed = refusal.shortfall().unwrap().needed;
    assert_eq!(life.generation(), 0);
    assert!(needed <= 3 * plain, "{needed} against {plain}");
    Ok(())
}

#[test]
fn a_search_may_begin_in_the_middle_of_a_run() {
    for seed in 0..6 {
        let start = Start::soup((20, 20), Edges::Wrap, Rule::LIFE, seed);
        let story = start.story(2000);
        let cycle = story.cycle.unwrap();
        for first in [cycle.transient / 2, cycle.transient + 7] {
            let found = on_ranks(1, |cluster| {
                let mut life = start.simulation(cluster, &settings())?;
                life.advance(first)?;
                Ok((life.advance_until_settled(2000)?, state(&life)?))
            });
            let transient = cycle.transient.max(first);
            assert_eq!(
                found,
                (Some(Cycle { transient, ..cycle }), story.at(transient))
            );
        }
    }
}
