//! Results that were known before parlife: from the Life Lexicon, the OEIS, and arithmetic.

use parlife_core::formats::Reader;
use parlife_core::{Edges, Grid, Result, Rule, Settings, Simulation, Soup};

fn load(rle: &str) -> Result<Simulation> {
    let reader = Reader::open(rle.as_bytes(), None)?;
    let grid = reader.header().resolve_grid(None, None)?;
    let mut simulation = Simulation::new(grid, Rule::LIFE, &Settings::default())?;
    simulation.load(|sink| reader.read_cells(grid, sink))?;
    Ok(simulation)
}

#[test]
fn methuselahs() -> Result<()> {
    let (r_pentomino, acorn, diehard) = ("b2o$2o$bo!", "bo$3bo$2o2b3o!", "6bo$2o$bo3b3o!");
    for (rle, generation, population) in [
        (r_pentomino, 1103, 116),
        (acorn, 5206, 633),
        (diehard, 129, 2),
        (diehard, 130, 0),
    ] {
        let mut simulation = load(rle)?;
        simulation.advance(generation)?;
        assert_eq!(
            simulation.population(),
            population,
            "{rle} at generation {generation}"
        );
    }
    Ok(())
}

/// OEIS A179412.
#[test]
fn the_populations_on_a_small_torus_repeat_twice_as_often_as_the_cells() -> Result<()> {
    let mut simulation = load("x = 8, y = 8, rule = B3/S23:T8,8\n2$b2o$bobo$2b2o$2b2o!")?;
    let mut states = Vec::new();
    for _ in 0..=132 {
        states.push(simulation.cells()?);
        simulation.advance(1)?;
    }
    let populations: Vec<_> = states.iter().map(Vec::len).collect();
    assert_eq!(populations[..8], [8, 8, 9, 10, 12, 16, 13, 23]);
    assert_eq!(populations[..=66], populations[66..]);
    assert_eq!(
        (1..=132).find(|&generation| states[generation] == states[0]),
        Some(132)
    );
    Ok(())
}

#[test]
fn soups_thin_out_as_expected() -> Result<()> {
    const SIDE: u64 = 512;
    let density = |simulation: &Simulation| simulation.population() as f64 / (SIDE * SIDE) as f64;
    for p in [0.25f64, 0.5] {
        let mut soup = Simulation::new(
            Grid::new(SIDE, SIDE, Edges::Wrap)?,
            Rule::LIFE,
            &Settings::default(),
        )?;
        soup.fill(Soup::new(p, 1)?)?;
        soup.advance(1)?;
        let expected = 28.0 * p.powi(3) * (1.0 - p).powi(5) * (3.0 - p);
        assert!(
            (density(&soup) - expected).abs() < 0.005,
            "{} from {p}",
            density(&soup)
        );
        // Settled soups spread by about 0.35 / SIDE around 0.0287, so this allows four times that.
        soup.advance(10_000)?;
        assert!(
            (density(&soup) - 0.0287).abs() < 1.4 / SIDE as f64,
            "{} from {p}",
            density(&soup)
        );
    }
    Ok(())
}
