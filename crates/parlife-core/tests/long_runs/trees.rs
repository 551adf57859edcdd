//! Simulations of more cells than could be spelled out.

use parlife_core::quadtree::{Point, Square, TreeBuilder};
use parlife_core::{EngineChoice, ErrorKind, Quadtree};

use super::checkpoints::{resume, save};
use super::*;

/// A square of side 2^`level` at the plane's origin. Each leaf has a row of five cells, which
/// becomes four blinkers at generation 6.
fn field(level: u32) -> Result<Quadtree> {
    let mut builder = TreeBuilder::new(1 << 20);
    let mut rows = [0; 16];
    rows[7] = 0b11111 << 5;
    let mut node = builder.add_leaf(rows)?;
    for level in 5..=level {
        node = builder.add_branch(level, [node; 4])?;
    }
    builder.finish(Square {
        level,
        node,
        corner: Point::default().moved(1 << 61, 1 << 61),
    })
}

fn simulation(cluster: &Cluster, tree: &Quadtree) -> Result<Simulation> {
    let mut life = Simulation::on(cluster, Grid::PLANE, Rule::LIFE, &settings())?;
    life.load_tree(tree)?;
    Ok(life)
}

#[test]
fn a_vast_simulation_is_copied_edited_and_compared() -> Result<()> {
    let life = simulation(&Cluster::solo(), &field(53)?)?;
    let leaves = 1 << 98;
    assert_eq!(life.population(), 5 * leaves);
    assert_eq!(life.cells().unwrap_err().kind(), ErrorKind::Memory);

    let mut twin = life.try_clone()?;
    twin.set_cell((1 << 61) + (1 << 50), 1 << 61, true)?;
    assert_eq!(life.difference(&twin)?, 1);

    // The row becomes a block of 3 x 3.
    let mut later = life.try_clone()?;
    later.advance(1)?;
    assert_eq!(later.difference(&life)?, (2 + 6) * leaves);

    let mut few = Simulation::new(Grid::PLANE, Rule::LIFE, &settings())?;
    few.set_centred([(5, 7), (-1, -1)])?;
    assert_eq!(few.difference(&life)?, 5 * leaves);
    Ok(())
}

#[test]
fn a_search_of_a_vast_simulation_resumes_from_any_slice() -> Result<()> {
    let cycle = Some(Cycle {
        transient: 6,
        period: 2,
    });
    let mut life = simulation(&Cluster::solo(), &field(53)?)?;
    let mut saves = Vec::new();
    let found = life.find_cycle(5000, false, |life| save(life).map(|file| saves.push(file)))?;
    assert_eq!((found, life.population()), (cycle, 12 << 98));
    for file in saves.iter().step_by(1 + saves.len() / 4) {
        let mut resumed = resume(&Cluster::solo(), file)?;
        assert_eq!(resumed.advance_until_settled(5000)?, cycle);
        assert_eq!(
            (resumed.hash(), resumed.totals()),
            (life.hash(), life.totals())
        );
    }
    Ok(())
}

#[test]
fn ranks_expand_a_tree_that_fits_and_refuse_one_that_does_not() -> Result<()> {
    let tree = field(13)?;
    let alone = simulation(&Cluster::solo(), &tree)?;
    let file = save(&alone)?;
    assert!(file.len() < 1000, "{} bytes", file.len());
    let shared = on_ranks(3, |cluster| {
        let life = resume(cluster, &file)?;
        Ok((life.hash(), life.tree()?))
    });
    let centred = tree.centred_on(Point::centre_of(Grid::PLANE), 1 << 20)?;
    assert_eq!(shared, (alone.hash(), centred));

    let vast = field(53)?;
    let outcomes = Cluster::on_threads(3, |cluster| simulation(cluster, &vast).map(drop));
    assert_eq!(outcomes[0].as_ref().unwrap_err().kind(), ErrorKind::Memory);
    Ok(())
}

#[test]
fn a_vast_series_counts_each_leaf() -> Result<()> {
    let counts = |level, engine| -> Result<Vec<_>> {
        let settings = Settings {
            engine,
            ..settings()
        };
        let mut life = Simulation::new(Grid::PLANE, Rule::LIFE, &settings)?;
        life.load_tree(&field(level)?)?;
        life.set_series(1.try_into().ok())?;
        let mut counts = Vec::new();
        life.advance_observed(9, |_, rows| {
            counts.extend(rows.iter().map(|row| [Some(row.population), row.activity]));
            Ok::<_, parlife_core::Error>(())
        })?;
        Ok(counts.into_iter().flatten().flatten().collect())
    };
    let of_four_leaves = counts(5, EngineChoice::Tiles)?;
    assert_eq!(of_four_leaves.len(), 20);
    let scaled: Vec<u128> = of_four_leaves.iter().map(|count| count << 96).collect();
    assert_eq!(counts(53, EngineChoice::Auto)?, scaled);
    Ok(())
}
