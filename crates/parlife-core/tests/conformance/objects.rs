//! Identifying and counting objects, held to the engines and to objects that were put there.

use parlife_core::cluster::Cluster;
use parlife_core::ensemble::Ensemble;
use parlife_core::objects::{Census, Haul, Kind, NEEDS_EDGES, UNSTABILISED};
use parlife_core::{
    Edges, Error, ErrorKind, Format, Grid, Input, Isa, Output, Result, Rule, Settings, Simulation,
};

type Cells = Vec<(i64, i64)>;

const GUN: &str = include_str!("../../../../examples/gosper-gun.rle");
const PULSAR: &str = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";

/// Among them are some that fall into pieces in some phases, or always are in pieces.
const OBJECTS: [&str; 10] = [
    "xs4_33",
    "xs12_raar",
    "xp2_318c",
    PULSAR,
    "xp8_gk2gb3z11",
    "xp15_4r4z4r4",
    "xp30_w33z8kqrqk8zzzx33",
    "xq4_153",
    "xq4_27deee6",
    "xq7_3nw17862z6952",
];

fn load(text: &str) -> Simulation {
    Input::text(text).load(&Settings::default()).unwrap()
}

fn cells_of(text: &str) -> Cells {
    load(text).centred_cells().unwrap()
}

fn moved(cells: &Cells, right: i64, down: i64) -> Cells {
    cells.iter().map(|&(x, y)| (x + right, y + down)).collect()
}

/// One of the eight rotations and reflections.
fn turned(cells: &Cells, orientation: u8) -> Cells {
    let turn = |&(x, y): &(i64, i64)| {
        let x = if orientation & 1 == 0 { x } else { -x };
        let y = if orientation & 2 == 0 { y } else { -y };
        if orientation & 4 == 0 { (x, y) } else { (y, x) }
    };
    cells.iter().map(turn).collect()
}

fn on_plane(cells: Cells) -> Simulation {
    let mut life = Simulation::new(Grid::PLANE, Rule::LIFE, &Settings::default()).unwrap();
    life.set_centred(cells).unwrap();
    life
}

fn on_grid(cells: &Cells, (width, height): (i64, i64), edges: Edges) -> Simulation {
    let grid = Grid::new(width as u64, height as u64, edges).unwrap();
    let mut life = Simulation::new(grid, Rule::LIFE, &Settings::default()).unwrap();
    let wrap = |&(x, y): &(i64, i64)| (x.rem_euclid(width) as u64, y.rem_euclid(height) as u64);
    life.set_cells(cells.iter().map(wrap)).unwrap();
    life
}

fn apgcode_of(life: &Simulation) -> Result<String> {
    let mut text = Vec::new();
    Output::writer(&mut text)
        .format(Format::Apgcode)
        .write(life)?;
    Ok(String::from_utf8(text).unwrap().trim_end().into())
}

fn counts(census: &Census) -> Vec<(&str, u64)> {
    census
        .rows()
        .iter()
        .map(|row| (row.apgcode, row.count))
        .collect()
}

fn haul(haul: &Haul, settings: &Settings) -> Census {
    haul.run(&Cluster::solo(), settings, |_| Ok(())).unwrap()
}

#[test]
fn an_apgcode_is_the_same_in_every_phase_and_orientation_and_reads_back() -> Result<()> {
    let from_soups = haul(&Haul::new("codes", 0..=499), &Settings::default());
    let found = from_soups.rows().into_iter().map(|row| row.apgcode);
    // The last has gaps of every kind.
    for apgcode in found.chain(OBJECTS).chain(["xs8_33yzyz033"]) {
        let mut life = load(apgcode);
        let period = life.identify(None)?.period.unwrap();
        for _ in 0..period {
            for orientation in 0..8 {
                let cells = turned(&life.centred_cells()?, orientation);
                assert_eq!(apgcode_of(&on_plane(moved(&cells, 43, -3)))?, apgcode);
            }
            life.advance(1)?;
        }
    }
    Ok(())
}

#[test]
fn a_spaceship_is_where_the_engine_puts_it() -> Result<()> {
    for apgcode in ["xq4_153", "xq4_6frc", "xq7_3nw17862z6952"] {
        for orientation in 0..8 {
            let mut life = on_plane(turned(&cells_of(apgcode), orientation));
            let (identity, before) = (life.identify(None)?, life.centred_cells()?);
            let (right, down) = identity.displacement.unwrap();
            life.advance(identity.period.unwrap())?;
            assert_eq!(life.centred_cells()?, moved(&before, right, down));
            assert_eq!(identity.kind, Kind::Spaceship);
        }
    }
    Ok(())
}

#[test]
fn a_long_period_is_the_least() -> Result<()> {
    let periods = ["xp15_4r4z4r4", "xp14_j9d0d9j", "xp8_gk2gb3z11"];
    let mut cells = Cells::new();
    for (apgcode, x) in periods.into_iter().zip([0, 40, 80]) {
        cells.extend(moved(&cells_of(apgcode), x, 0));
    }
    assert_eq!(on_plane(cells.clone()).identify(None)?.period, Some(840));

    let mut rare = Input::haul_soup("n_GcpqZ62YqD3", 310086454).load(&Settings::default())?;
    rare.advance(1000)?;
    cells.retain(|&(x, _)| x < 60);
    cells.extend(moved(&rare.centred_cells()?, 0, 200));
    assert_eq!(on_plane(cells).identify(None)?.period, Some(210 * 23));
    Ok(())
}

#[test]
fn pseudo_objects_are_split_and_others_are_not() -> Result<()> {
    for (text, expected) in [
        ("2ob2o$2ob2o!", vec![("xs4_33", 2)]),
        ("2ob2o$2ob2o2$2ob2o$2ob2o!", vec![("xs4_33", 4)]),
        ("3o3b3o!", vec![("xp2_7", 2)]),
        ("2o$2o2$4o$o2bo!", vec![("xs10_32qr", 1)]),
        // The table needs the first block, and the second needs nothing.
        (
            "2o$2o2$2o$2o2$4o$o2bo!",
            vec![("xs10_32qr", 1), ("xs4_33", 1)],
        ),
        ("bo4bo$2bo4bo$3o2b3o!", vec![("xq4_153", 2)]),
    ] {
        assert_eq!(counts(&load(text).census(None)?), expected, "{text}");
    }
    for apgcode in OBJECTS {
        assert_eq!(counts(&load(apgcode).census(None)?), [(apgcode, 1)]);
    }
    Ok(())
}

#[test]
fn objects_are_whole_across_the_seams_of_a_torus() -> Result<()> {
    for apgcode in OBJECTS {
        for shift in 0..5 {
            let torus = on_grid(
                &moved(&cells_of(apgcode), -shift, -2 * shift),
                (70, 35),
                Edges::Wrap,
            );
            assert_eq!(counts(&torus.census(None)?), [(apgcode, 1)]);
            assert_eq!(torus.identify(None)?.apgcode.as_deref(), Some(apgcode));
        }
    }
    let mut ash = Input::soup(0.4, (200, 129), 1).load(&Settings::default())?;
    let expected = ash.census(None)?;
    assert!(expected.is_stable() && expected.objects() > 100);
    ash.advance(20_000)?;
    for shift in [1, 63, 127] {
        let cells = moved(&ash.centred_cells()?, shift, 3 * shift);
        assert_eq!(
            on_grid(&cells, (200, 129), Edges::Wrap).census(None)?,
            expected
        );
    }
    Ok(())
}

#[test]
fn what_needs_the_edges_is_told_apart() -> Result<()> {
    let mut cells: Cells = (0..12).flat_map(|x| [(x, 0), (x, 2)]).collect();
    let stripes = on_grid(&cells, (12, 4), Edges::Wrap);
    assert_eq!(counts(&stripes.census(None)?), [(NEEDS_EDGES, 1)]);
    let identity = stripes.identify(None)?;
    assert_eq!((identity.kind, identity.apgcode), (Kind::StillLife, None));

    // A table, whose top lies along the dead border.
    cells = [
        moved(&cells_of("4o$o2bo!"), 5, 0),
        moved(&cells_of("xs4_33"), 5, 9),
    ]
    .concat();
    let leaning = on_grid(&cells, (20, 20), Edges::Dead).census(None)?;
    assert_eq!(counts(&leaning), [("xs4_33", 1), (NEEDS_EDGES, 1)]);
    Ok(())
}

#[test]
fn a_ship_is_not_gone_while_it_can_still_meet_something() -> Result<()> {
    let glider = cells_of("bo$2bo$3o!");
    let targets = [
        cells_of("xs4_33"),
        turned(&glider, 3),
        turned(&cells_of("xq4_6frc"), 1),
    ];
    let mut collisions = 0;
    for target in &targets {
        for lane in -12..12 {
            let mut life = on_plane([glider.clone(), moved(target, 700 + lane, 700)].concat());
            let identity = life.identify(None)?;
            let lifespan = identity.lifespan.unwrap();
            collisions += u32::from(lifespan > 0);
            // Nothing but a period of 1, 2 or 4 is left, so the population repeats for good.
            life.advance(lifespan)?;
            assert_eq!(Some(life.population() as u64), identity.final_population);
            life.advance(12_000)?;
            assert_eq!(Some(life.population() as u64), identity.final_population);
        }
    }
    assert!(collisions >= 20, "{collisions}");

    let headed_for_a_block = on_plane([glider, moved(&targets[0], 700, 700)].concat());
    let early = headed_for_a_block.census(Some(1000))?;
    assert_eq!(
        counts(&early),
        [("xq4_153", 1), ("xs4_33", 1), (UNSTABILISED, 1)]
    );
    Ok(())
}

#[test]
fn soups_on_the_plane_end_as_the_engine_says_under_any_rule() -> Result<()> {
    let caps = [
        ("B3/S23", 2003),
        ("B36/S23", 301),
        ("B3/S2-i34q", 99),
        ("B2-a/S12", 43),
        ("B2/S34H", 43),
        ("B1/S1V", 27),
    ];
    for (isa, (rule, cap)) in Isa::available()
        .into_iter()
        .flat_map(|isa| caps.map(|cap| (isa, cap)))
    {
        let ensemble = Ensemble {
            rules: vec![rule.parse()?],
            sizes: vec![(70, 23)],
            edges: Edges::Unbounded,
            densities: vec![0.4],
            seeds: 1..=2,
            cap,
        };
        let settings = Settings {
            isa,
            ..Settings::default()
        };
        ensemble.run(&Cluster::solo(), &settings, |outcomes| {
            for outcome in outcomes {
                let soup = Input::soup(0.4, (70, 23), outcome.seed).edges(Edges::Unbounded);
                let mut life = soup.rule(outcome.conditions.rule).load(&settings)?;
                life.advance(
                    outcome
                        .fate
                        .cycle
                        .map_or(ensemble.cap, |cycle| cycle.transient),
                )?;
                assert_eq!(
                    life.population(),
                    u128::from(outcome.fate.population),
                    "{rule}"
                );
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn what_does_not_stabilise_is_reported() -> Result<()> {
    let gun = on_plane([cells_of(GUN), moved(&cells_of("xs5_253"), -50, -50)].concat());
    assert_eq!(gun.identify(Some(3000))?.lifespan, None);
    let census = gun.census(Some(3000))?;
    assert_eq!(counts(&census), [("xs5_253", 1), (UNSTABILISED, 1)]);
    assert_eq!(
        apgcode_of(&load("b2o$2o$bo!")).unwrap_err().kind(),
        ErrorKind::UnfitFormat
    );

    // A switch engine, whose blocks would swamp the frequencies, and a rule that explodes.
    let settings = Settings::default();
    let puffer = haul(&Haul::new("parlife", 6257..=6257), &settings);
    assert_eq!(counts(&puffer), [(UNSTABILISED, 1)]);
    let seeds = haul(
        &Haul::new("parlife", 0..=1).rule("B2/S".parse::<Rule>()?),
        &settings,
    );
    assert_eq!(counts(&seeds), [(UNSTABILISED, 2)]);
    Ok(())
}

#[test]
fn a_lifespan_is_exact_when_the_survey_comes_long_after() -> Result<()> {
    // An oscillator keeps its tiles awake. The R-pentomino's gliders pass far from it.
    for apgcode in [PULSAR, "xp15_4r4z4r4"] {
        let oscillator = moved(&cells_of(apgcode), 400, 0);
        let mut life = on_plane([cells_of("b2o$2o$bo!"), oscillator].concat());
        let identity = life.identify(None)?;
        life.advance(1103)?;
        assert_eq!(identity.lifespan, Some(1103));
        assert_eq!(identity.final_population, Some(life.population() as u64));
    }
    Ok(())
}

#[test]
fn what_keeps_growing_is_counted_as_it_is_at_the_cap() -> Result<()> {
    // One glider hits its block in generation 24,000 or so, and the other not by the cap.
    let mut cells = cells_of(GUN);
    for (x, distance) in [(-20_000, 6000), (-40_000, 9000)] {
        cells.extend(moved(&cells_of("bo$2bo$3o!"), x, 0));
        cells.extend(moved(&cells_of("xs4_33"), x + distance, distance));
    }
    let gun = on_plane(cells);
    let replicator = Input::haul_soup("a", 895).rule("B36/S23".parse::<Rule>()?);
    for mut life in [gun, replicator.load(&Settings::default())?] {
        let census = life.census(Some(30_003))?;
        assert!(!census.is_stable());
        life.advance(30_003)?;
        assert_eq!(census, life.census(Some(0))?);
    }

    let replicators = Haul::new("a", 895..=895).rule("B36/S23".parse::<Rule>()?);
    let census = haul(&replicators, &Settings::default());
    assert_eq!(counts(&census), [(UNSTABILISED, 1)]);
    Ok(())
}

#[test]
fn a_gun_that_is_destroyed_late_has_a_lifespan() -> Result<()> {
    let from_corner = |text| {
        let cells = cells_of(text);
        let left = cells.iter().map(|&(x, _)| x).min().unwrap();
        moved(&cells, -left, -cells[0].1)
    };
    let gun = moved(&from_corner(GUN), 7484, 7502);
    let life = on_plane([from_corner("bo$2bo$3o!"), gun].concat());
    // At the first cap it has still grown much since half of that, and at the second it has not.
    for cap in [32_000, 1 << 40] {
        let identity = life.identify(Some(cap))?;
        assert_eq!(identity.lifespan, Some(30_060));
        assert_eq!(identity.final_population, Some(5023));
    }
    Ok(())
}

#[test]
fn a_haul_is_the_same_on_any_machine_and_is_the_sum_of_its_soups() -> Result<()> {
    let soups = Haul::new("same", 5..=304);
    let expected = haul(&soups, &Settings::default());
    for (isa, threads) in Isa::available().into_iter().zip(1..) {
        let threads = threads.try_into().unwrap();
        assert_eq!(
            haul(
                &soups,
                &Settings {
                    isa,
                    threads,
                    ..Settings::default()
                }
            ),
            expected
        );
    }
    let on_ranks = Cluster::on_threads(3, |cluster| {
        soups.run(cluster, &Settings::default(), |_| Ok(()))
    });
    assert_eq!(on_ranks[0].as_ref().unwrap(), &expected);

    let mut sum = Census::default();
    for seed in 5..=304 {
        let census = Input::haul_soup("same", seed)
            .load(&Settings::default())?
            .census(None)?;
        for row in expected.rows() {
            let is_first = census.count(row.apgcode) > 0 && sum.count(row.apgcode) == 0;
            assert_eq!(is_first, row.first_seed == Some(seed));
        }
        sum.merge(&census);
    }
    assert_eq!(counts(&sum), counts(&expected));
    Ok(())
}

#[test]
fn ranks_agree_with_one_process() -> Result<()> {
    let settings = Settings::default();
    for edges in [Edges::Wrap, Edges::Unbounded] {
        let look = |cluster: &Cluster| {
            let life = Input::soup(0.4, (60, 50), 2)
                .edges(edges)
                .open(cluster, &settings)?
                .load(&settings)?;
            Ok::<_, Error>((life.identify(None)?, life.census(None)?))
        };
        let expected = look(&Cluster::solo())?;
        for found in Cluster::on_threads(2, look) {
            assert_eq!(found?, expected);
        }
    }
    Ok(())
}

#[test]
fn long_work_can_be_stopped_and_keeps_to_the_memory_limit() -> Result<()> {
    let stop = |_| Err(Error::stopped());
    let endless = Some(1 << 50);
    assert_eq!(
        load(GUN)
            .identify_observed(endless, stop)
            .unwrap_err()
            .kind(),
        ErrorKind::Stopped
    );
    assert_eq!(
        load(GUN).census_observed(endless, stop).unwrap_err().kind(),
        ErrorKind::Stopped
    );
    let error = Haul::new("", 0..=1 << 50)
        .run(&Cluster::solo(), &Settings::default(), stop)
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stopped);

    let settings = Settings {
        max_memory: 1 << 20,
        ..Settings::default()
    };
    let explosion = Input::text("x = 2, y = 2, rule = B1/S\n2o$o!").load(&settings)?;
    assert_eq!(
        explosion.census(endless).unwrap_err().kind(),
        ErrorKind::Memory
    );
    Ok(())
}
