//! Time series, and runs that jump.

use super::*;

/// Rows far enough apart to be taken singly, and spacings that do and do not need short passes.
pub(super) fn spacings() -> impl Strategy<Value = u64> {
    prop_oneof![Just(1), 1..15u64, 15..300u64]
}

fn series(start: &Start, ranks: usize, every: u64, end: u64) -> (Vec<Row>, (Cells, Totals)) {
    on_ranks(ranks, |cluster| {
        let mut life = start.simulation(cluster, &settings())?;
        life.set_series(every.try_into().ok())?;
        Ok((rows_to(&mut life, end)?, state(&life)?))
    })
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn rows_are_the_references(
        start in starts(), ranks in rank_counts(), every in spacings(), end in prop_oneof![0..30u64, 0..900u64],
    ) {
        let story = start.story(end);
        assert_eq!(series(&start, ranks, every, end), (story.rows(every, end), story.at(end)));
    }

    #[test]
    fn jumps_land_on_the_references_cells_totals_and_rows(
        start in starts(), ranks in rank_counts(), end in 1u64 << 40..1 << 63, rows in 1..9u64,
    ) {
        let (story, every) = (start.story(1000), end / rows - 7);
        if story.cycle.is_some() {
            let plain = on_ranks(ranks, |cluster| {
                let mut life = start.simulation(cluster, &settings())?;
                life.advance(end)?;
                state(&life)
            });
            assert_eq!(plain, story.at(end));
            assert_eq!(series(&start, ranks, every, end), (story.rows(every, end), plain));
        }
    }
}

/// Many tiles, of which more and more sleep.
#[test]
fn rows_count_sleeping_tiles() {
    let mut start = Start::soup((90, 70), Edges::Wrap, Rule::LIFE, 3);
    start.size = (400, 500);
    let blinkers =
        (0..12).flat_map(|index| (0..3).map(move |x| (30 * index + x, 300 + 11 * index)));
    start.cells.extend(blinkers);
    let story = start.story(330);
    for (ranks, every) in [
        (1, 1),
        (1, 7),
        (1, 100),
        (1, 253),
        (4, 1),
        (4, 10),
        (4, 253),
    ] {
        assert_eq!(
            series(&start, ranks, every, 330).0,
            story.rows(every, 330),
            "{ranks} ranks, every {every}"
        );
    }
}

#[test]
fn an_edit_ends_the_jumping() -> Result<()> {
    let mut life = Start::torus((25, 25), &GLIDER).simulation(&Cluster::solo(), &settings())?;
    life.advance(1_000_000_000)?;
    life.set_cells([(10, 10), (10, 11), (11, 10), (11, 11)])?;
    let story = Start::torus((25, 25), &life.cells()?).story(3000);
    life.advance(3000)?;
    assert_eq!(life.cells()?, story.at(3000).0);
    Ok(())
}

#[test]
fn a_run_does_without_the_jump_if_the_copy_does_not_fit() -> Result<()> {
    let start = Start::torus((25, 25), &GLIDER);
    let work = |max_memory| -> Result<_> {
        let mut life = start.simulation(
            &Cluster::solo(),
            &Settings {
                max_memory,
                ..settings()
            },
        )?;
        life.advance(400_000)?;
        assert_eq!(life.cells()?, GLIDER);
        Ok(life.workload().work)
    };
    let mut least = 0;
    while let Err(error) = work(least) {
        least = error.shortfall().ok_or(error)?.needed as u64;
    }
    assert_eq!(work(least)?, 400_000 * 25 * 25);
    Ok(())
}

#[test]
fn a_row_shows_counts_of_any_size() {
    let row = Row {
        generation: 7,
        population: 1 << 100,
        births: parlife_core::U256::ONE << 130,
        deaths: u64::MAX.into(),
        activity: None,
    };
    assert_eq!(
        row.to_string(),
        "7,1267650600228229401496703205376,1361129467683753853853498429727072845824,18446744073709551615,"
    );
}
