//! Results that were known before parlife: from the Life Lexicon, the OEIS, and arithmetic.

use parlife_core::cluster::Cluster;
use parlife_core::formats::Reader;
use parlife_core::objects::{Haul, Kind};
use parlife_core::{Edges, Grid, Input, Result, Rule, Settings, Simulation, Soup};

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

#[test]
fn lifespans_and_the_ash_of_the_r_pentomino() -> Result<()> {
    for (rle, lifespan, population) in [
        ("b2o$2o$bo!", 1103, 116),
        ("bo$3bo$2o2b3o!", 5206, 633),
        ("6bo$2o$bo3b3o!", 130, 0),
    ] {
        let identity = load(rle)?.identify(None)?;
        assert_eq!(identity.kind, Kind::Evolving);
        assert_eq!(identity.lifespan, Some(lifespan));
        assert_eq!(identity.final_population, Some(population));
    }
    let census = load("b2o$2o$bo!")?.census(None)?;
    let counts: Vec<_> = census
        .rows()
        .iter()
        .map(|row| (row.name.unwrap(), row.count))
        .collect();
    let expected = [
        ("block", 8),
        ("glider", 6),
        ("blinker", 4),
        ("beehive", 4),
        ("boat", 1),
        ("ship", 1),
        ("loaf", 1),
    ];
    assert_eq!(counts, expected);
    Ok(())
}

/// Catagolue's figures. The tolerances are about three standard errors of so small a haul.
#[test]
fn a_haul_has_the_frequencies_of_catagolue() -> Result<()> {
    let census =
        Haul::new("parlife", 0..=9_999).run(&Cluster::solo(), &Settings::default(), |_| Ok(()))?;
    let objects = census.objects() as f64;
    assert!((objects / 10_000.0 - 21.85).abs() < 0.7, "{objects}");
    let shares = [
        ("xs4_33", 30.89),
        ("xp2_7", 28.68),
        ("xs6_696", 16.37),
        ("xq4_153", 8.78),
        ("xs7_2596", 4.83),
        ("xs5_253", 4.47),
        ("xs6_356", 3.08),
    ];
    for (row, (apgcode, share)) in census.rows().into_iter().zip(shares) {
        assert_eq!(row.apgcode, apgcode);
        assert!(
            (100.0 * row.count as f64 / objects - share).abs() < 0.4,
            "{row:?}"
        );
    }
    Ok(())
}

/// From the tests of lifelib.
#[test]
fn a_soup_that_makes_a_rare_oscillator() -> Result<()> {
    let (root, seed) = ("n_GcpqZ62YqD3", 310086454);
    let mut soup = Input::haul_soup(root, seed).load(&Settings::default())?;
    assert_eq!(soup.population(), 138);
    soup.advance(1000)?;
    let identity = soup.identify(None)?;
    assert_eq!((identity.population, identity.kind), (57, Kind::Oscillator));
    assert_eq!(identity.period, Some(46));

    let census =
        Haul::new(root, seed..=seed).run(&Cluster::solo(), &Settings::default(), |_| Ok(()))?;
    assert!(
        census
            .rows()
            .iter()
            .any(|row| row.apgcode.starts_with("xp46_")),
        "{census}"
    );
    Ok(())
}
