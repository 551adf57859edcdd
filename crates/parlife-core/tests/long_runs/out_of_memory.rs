//! A run that outgrows its memory stops at one generation, from which it can be saved and resumed.

use std::collections::BTreeSet;
use std::num::NonZeroU64;

use parlife_core::checkpoint::{self, Job, Opened, Settling};
use parlife_core::cluster::Cluster;
use parlife_core::formats::Format;
use parlife_core::{Edges, EngineChoice, ErrorKind, Grid, Result, Row, Rule, Settings, Simulation};

use crate::{Cells, GLIDER, on_ranks, settings};

const JOB: Job = Job {
    first_generation: 0,
    generations: 1 << 20,
    format: Format::Rle,
    settling: Settling::NotSought,
};

/// Cells that need ever more memory.
struct Growth {
    grid: Grid,
    rule: Rule,
    cells: Cells,
}

impl Growth {
    /// Two cells that spread at the speed of light.
    fn explosion(side: u64) -> Result<Self> {
        Ok(Self {
            grid: Grid::new(side, side, Edges::Wrap)?,
            rule: "B12/S012345678".parse()?,
            cells: vec![(side / 2, side / 2), (side / 2 + 150, side / 2 + 1)],
        })
    }

    /// Pairs of gliders, which take little memory until they land to collide.
    fn collisions() -> Result<Self> {
        let mut cells = Vec::new();
        for pair in 0..600 {
            let (left, top) = (1000 + pair % 50 * 1013, 1000 + pair / 50 * 1021);
            let gap = 300 + pair % 7;
            cells.extend(GLIDER.map(|(x, y)| (left + x, top + y)));
            cells.extend(GLIDER.map(|(x, y)| (left + gap - x, top + y + pair % 3)));
        }
        Ok(Self {
            grid: Grid::new(1 << 30, 1 << 30, Edges::Dead)?,
            rule: Rule::LIFE,
            cells,
        })
    }

    fn start(&self, cluster: &Cluster, max_memory: u64, every: u64) -> Result<Simulation> {
        let settings = Settings {
            max_memory,
            // HashLife would have room for these patterns.
            engine: EngineChoice::Tiles,
            ..settings()
        };
        let mut life = Simulation::on(cluster, self.grid, self.rule, &settings)?;
        life.set_cells(self.cells.iter().copied())?;
        life.set_series(NonZeroU64::new(every))?;
        Ok(life)
    }

    /// Runs out of memory, resumes with more, and compares with a run that always had enough.
    /// Returns the generation at which it stopped.
    fn check(&self, ranks: usize, max_memory: u64, every: u64) -> Result<u64> {
        let context = format!("{ranks} ranks, {max_memory} bytes, a row every {every}");
        let (stopped_at, hash, file, mut rows) = on_ranks(ranks, |cluster| {
            let mut life = self.start(cluster, max_memory, every)?;
            let mut rows = Vec::new();
            let outcome = advance(&mut life, JOB.generations, &mut rows);
            assert!(
                matches!(outcome, Err(error) if error.kind() == ErrorKind::Memory),
                "{context}"
            );
            assert!(life.is_intact(), "{context}");
            assert!(matches!(life.advance(1), Err(error) if error.kind() == ErrorKind::Memory));
            let mut file = Vec::new();
            life.save(JOB, &mut file)?;
            Ok((life.generation(), life.hash(), file, rows))
        });

        let Opened::Checkpoint(reader) = checkpoint::open(file.as_slice(), None, None)? else {
            panic!("not a checkpoint");
        };
        let mut resumed = Simulation::resume(&Cluster::solo(), Some(reader), &settings())?;
        assert_eq!((resumed.generation(), resumed.hash()), (stopped_at, hash));
        advance(&mut resumed, 25, &mut rows)?;

        let mut whole = self.start(&Cluster::solo(), u64::MAX, every)?;
        let mut expected_rows = Vec::new();
        advance(&mut whole, stopped_at + 25, &mut expected_rows)?;
        assert_eq!(resumed.hash(), whole.hash(), "{context}");
        assert_eq!(resumed.totals(), whole.totals(), "{context}");
        assert_eq!(rows, expected_rows, "{context}");
        Ok(stopped_at)
    }
}

fn advance(life: &mut Simulation, generations: u64, rows: &mut Vec<Row>) -> Result<()> {
    life.advance_observed(generations, |_, new_rows| {
        rows.extend(new_rows);
        Ok(())
    })
}

#[test]
fn an_explosion_stops_at_a_whole_generation() -> Result<()> {
    let mut stops = BTreeSet::new();
    for side in [1 << 30, 3000] {
        let explosion = Growth::explosion(side)?;
        for ranks in [1, 2, 5] {
            for (step, every) in (0..).zip([0, 1, 7, 11, 12, 301]) {
                stops.insert(explosion.check(ranks, 60_000 + step * 23_000, every)?);
            }
        }
    }
    assert!(stops.len() > 10, "{stops:?}");
    Ok(())
}

#[test]
fn ships_that_cannot_all_land_are_neither_lost_nor_doubled() -> Result<()> {
    let collisions = Growth::collisions()?;
    for (ranks, max_memory, every) in [(1, 1 << 20, 0), (1, 2 << 20, 1), (2, 1 << 20, 5)] {
        assert!(collisions.check(ranks, max_memory, every)? > 200);
    }
    Ok(())
}

#[test]
fn ranks_with_no_block_go_along_with_those_that_are_short_of_memory() {
    let hash = |ranks, max_memory| {
        on_ranks(ranks, |cluster| {
            let settings = Settings {
                max_memory,
                ..settings()
            };
            let grid = Grid::new(3, 1, Edges::Wrap)?;
            let mut life = Simulation::on(cluster, grid, "B1/S".parse()?, &settings)?;
            life.set_cells([(0, 0)])?;
            life.advance(101)?;
            Ok((life.hash(), life.totals()))
        })
    };
    assert_eq!(hash(5, 1 << 20), hash(1, u64::MAX));
}
