//! The examples in the API docs of release 0.1.0, which must keep working. Do not edit them.

#![allow(clippy::unit_arg, reason = "the examples stand as they were released")]

#[test]
fn cluster() -> parlife_core::Result<()> {
    use parlife_core::cluster::Cluster;
    use parlife_core::{Edges, Grid, Result, Rule, Simulation, Soup};

    let job = |cluster: &Cluster| -> Result<_> {
        let grid = Grid::new(300, 200, Edges::Wrap)?;
        let mut life = Simulation::on(cluster, grid, Rule::LIFE, &cluster.settings())?;
        life.fill(Soup::new(0.5, 1)?)?;
        life.advance(100)?;
        Ok(life.hash())
    };
    let alone = job(&Cluster::solo())?;
    for hash in Cluster::on_threads(3, job) {
        assert_eq!(hash?, alone);
    }
    Ok(())
}

#[test]
fn ensemble() -> parlife_core::Result<()> {
    use parlife_core::cluster::Cluster;
    use parlife_core::ensemble::Ensemble;
    use parlife_core::{Edges, Rule, Settings};

    let ensemble = Ensemble {
        rules: vec![Rule::LIFE],
        sizes: vec![(64, 64)],
        edges: Edges::Wrap,
        densities: vec![0.3, 0.5],
        seeds: 1..=10,
        cap: 100_000,
    };
    let mut settled = 0;
    ensemble.run(&Cluster::solo(), &Settings::default(), |outcomes| {
        settled += outcomes
            .iter()
            .filter(|outcome| outcome.fate.cycle.is_some())
            .count();
        Ok(())
    })?;
    assert_eq!(settled, 20);
    Ok(())
}

#[test]
fn ensemble_summary() {
    use parlife_core::ensemble::{Conditions, Fate, Outcome, Summary};
    use parlife_core::{Cycle, Rule};

    let conditions = Conditions {
        rule: Rule::LIFE,
        size: (10, 10),
        density: 0.5,
    };
    let mut summary = Summary::new(conditions);
    for (seed, transient) in [(1, Some(10)), (2, Some(30)), (3, None)] {
        let cycle = transient.map(|transient| Cycle {
            transient,
            period: 1,
        });
        summary.add(&Outcome {
            conditions,
            seed,
            fate: Fate {
                cycle,
                population: 4,
            },
        });
    }
    assert_eq!((summary.runs, summary.unsettled), (3, 1));
    assert_eq!(summary.transient.value(), Some(20.0));
    assert_eq!(summary.transient.standard_error(), Some(10.0));
    assert_eq!(summary.density.value(), Some(0.04));
}

#[test]
fn formats_answer() -> parlife_core::Result<()> {
    use parlife_core::formats::Format;
    use parlife_core::formats::answer::{Answer, Entry, Statistic};
    use parlife_core::{Edges, Grid};

    let grid = Grid::new(8, 8, Edges::Wrap)?;
    let answer = Answer::open("3, 2\n1 cell alive at end\n".as_bytes(), grid)?;
    let mut entries = Vec::new();
    answer.read(Format::Listing, &mut |line, entry| {
        Ok(entries.push((line, entry)))
    })?;
    assert_eq!(
        entries[0],
        (
            1,
            Entry::Cells {
                x: 3,
                y: 2,
                bits: 1
            }
        )
    );
    assert_eq!(entries[1], (2, Entry::Statistic(Statistic::Population, 1)));
    Ok(())
}

#[test]
fn formats_format() {
    use parlife_core::formats::Format;

    assert_eq!(Format::from_path("gun.RLE.gz".as_ref()), Some(Format::Rle));
    assert_eq!(Format::from_path("gun.lif".as_ref()), Some(Format::Life106));
    assert_eq!(Format::from_path("gun.txt".as_ref()), None);
}

#[test]
fn formats() -> parlife_core::Result<()> {
    use parlife_core::formats::{Description, Format, Reader, Writer};

    let reader = Reader::open("3 10\n010\n010\n010\n".as_bytes(), None)?;
    assert_eq!(reader.header().format, Format::Matrix);
    let grid = reader.header().resolve_grid(None, None)?;

    let mut text = Vec::new();
    let description = Description {
        cycles: 10,
        ..Description::new(grid)
    };
    let mut writer = Writer::new(Format::Coords, &mut text, &description)?;
    reader.read_cells(grid, &mut |span| writer.put(span))?;
    writer.finish()?;
    assert_eq!(text, b"3\n3\n10\n1, 0\n1, 1\n1, 2\n");
    Ok(())
}

#[test]
fn formats_rle() -> parlife_core::Result<()> {
    use parlife_core::formats::Reader;

    let text = "#CXRLE Pos=-1,-1 Gen=40\nx = 3, y = 3, rule = B3/S23:T8,6\nbo$2bo$3o!";
    let header = Reader::open(text.as_bytes(), None)?.header();
    assert_eq!(header.generation, 40);
    assert_eq!(header.resolve_grid(None, None)?.size(), Some((8, 6)));
    Ok(())
}

#[test]
fn front_page() -> parlife_core::Result<()> {
    use parlife_core::{Edges, Grid, Rule, Settings, Simulation};

    let grid = Grid::new(1_000_000_000_000, 1_000_000_000_000, Edges::Wrap)?;
    let mut life = Simulation::new(grid, Rule::LIFE, &Settings::default())?;
    life.set_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
    life.advance(4000)?;
    assert_eq!(
        life.cells()?,
        [
            (1001, 1000),
            (1002, 1001),
            (1000, 1002),
            (1001, 1002),
            (1002, 1002)
        ]
    );
    Ok(())
}

#[test]
fn front_page_2() -> parlife_core::Result<()> {
    use parlife_core::formats::Reader;
    use parlife_core::{Rule, Settings, Simulation};

    let reader = Reader::open("x = 3, y = 3\nb2o$2o$bo!".as_bytes(), None)?;
    let header = reader.header();
    let grid = header.resolve_grid(None, None)?;
    let mut life = Simulation::new(
        grid,
        header.rule.unwrap_or(Rule::LIFE),
        &Settings::default(),
    )?;
    life.load(|sink| reader.read_cells(grid, sink))?;
    life.advance(1103)?;
    assert_eq!(life.population(), 116);
    Ok(())
}

#[test]
fn front_page_3() -> parlife_core::Result<()> {
    use parlife_core::{Edges, Grid, Settings, Simulation, Soup};

    let settings = Settings {
        count_births: true,
        ..Settings::default()
    };
    let mut life = Simulation::new(
        Grid::new(1000, 700, Edges::Dead)?,
        "B36/S23".parse()?,
        &settings,
    )?;
    life.fill(Soup::new(0.5, 1)?)?;
    let first = life.population();
    life.advance(100)?;

    let totals = life.totals().expect("births are being counted");
    assert_eq!(
        u128::from(first) + totals.births - totals.deaths,
        u128::from(life.population())
    );
    Ok(())
}

#[test]
fn picture() -> parlife_core::Result<()> {
    use parlife_core::picture::{self, Framing};
    use parlife_core::{Edges, Grid, Rule, Settings, Simulation};

    let mut life = Simulation::new(
        Grid::new(16, 16, Edges::Wrap)?,
        Rule::LIFE,
        &Settings::default(),
    )?;
    life.set_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
    let mut png = Vec::new();
    picture::write_png(&life, Framing::default(), &mut png)?;
    assert!(png.starts_with(b"\x89PNG"));
    Ok(())
}

#[test]
fn reference() {
    use parlife_core::reference::Reference;
    use parlife_core::{Edges, Rule};

    let mut blinker = Reference::new(5, 5, Edges::Dead, Rule::LIFE);
    blinker.set_cells([(1, 2), (2, 2), (3, 2)]);
    blinker.advance(1);
    assert_eq!(blinker.cells(), [(2, 1), (2, 2), (2, 3)]);
}

#[test]
fn rule() -> parlife_core::Result<()> {
    use parlife_core::Rule;

    assert_eq!("B3/S23".parse::<Rule>()?, Rule::LIFE);
    assert_eq!("23/36".parse::<Rule>()?, "HighLife".parse()?);
    Ok(())
}

#[test]
fn simulation() -> parlife_core::Result<()> {
    use parlife_core::{Grid, Rule, Settings, Simulation};

    let mut blinker = Simulation::new(Grid::PLANE, Rule::LIFE, &Settings::default())?;
    blinker.set_centred([(-1, 0), (0, 0), (1, 0)])?;
    blinker.advance(1)?;
    assert_eq!(blinker.centred_cells()?, [(0, -1), (0, 0), (0, 1)]);
    Ok(())
}

#[test]
fn simulation_checkpoint() -> parlife_core::Result<()> {
    use parlife_core::checkpoint::{self, Job, Opened, Settling};
    use parlife_core::cluster::Cluster;
    use parlife_core::formats::Format;
    use parlife_core::{Edges, Grid, Rule, Settings, Simulation, Soup};

    let mut life = Simulation::new(
        Grid::new(64, 64, Edges::Wrap)?,
        Rule::LIFE,
        &Settings::default(),
    )?;
    life.fill(Soup::new(0.5, 1)?)?;
    life.advance(30)?;
    let job = Job {
        first_generation: 0,
        generations: 100,
        format: Format::Rle,
        settling: Settling::NotSought,
    };
    let mut file = Vec::new();
    life.save(job, &mut file)?;

    let Opened::Checkpoint(reader) = checkpoint::open(file.as_slice(), None, None)? else {
        panic!()
    };
    assert_eq!(reader.header().job, job);
    let resumed = Simulation::resume(&Cluster::solo(), Some(reader), &Settings::default())?;
    assert_eq!(
        (resumed.generation(), resumed.cells()?),
        (30, life.cells()?)
    );
    Ok(())
}

#[test]
fn simulation_run() -> parlife_core::Result<()> {
    use parlife_core::{Edges, Grid, Rule, Settings, Simulation};

    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let mut life = Simulation::new(
        Grid::new(25, 25, Edges::Wrap)?,
        Rule::LIFE,
        &Settings::default(),
    )?;
    life.set_cells(glider)?;
    life.advance(1_000_000_000_000_000_000)?;
    assert_eq!(life.cells()?, glider);
    Ok(())
}

#[test]
fn simulation_run_2() -> parlife_core::Result<()> {
    use parlife_core::{Error, Grid, Rule, Settings, Simulation};

    let settings = Settings {
        count_births: true,
        ..Settings::default()
    };
    let mut blinker = Simulation::new(Grid::PLANE, Rule::LIFE, &settings)?;
    blinker.set_centred([(0, 0), (1, 0), (2, 0)])?;
    blinker.set_series(2.try_into().ok())?;
    let mut lines = Vec::new();
    blinker.advance_observed(5, |_, rows| {
        lines.extend(rows.iter().map(|row| row.to_string()));
        Ok::<_, Error>(())
    })?;
    assert_eq!(lines, ["0,3,0,0,0", "2,3,4,4,0", "4,3,4,4,0", "5,3,2,2,0"]);
    Ok(())
}

#[test]
fn simulation_settle() -> parlife_core::Result<()> {
    use parlife_core::{Cycle, Grid, Rule, Settings, Simulation};

    let mut diehard = Simulation::new(Grid::PLANE, Rule::LIFE, &Settings::default())?;
    diehard.set_centred([(6, 0), (0, 1), (1, 1), (1, 2), (5, 2), (6, 2), (7, 2)])?;
    assert_eq!(
        diehard.advance_until_settled(1000)?,
        Some(Cycle {
            transient: 130,
            period: 1
        })
    );
    assert_eq!((diehard.generation(), diehard.population()), (130, 0));
    Ok(())
}

#[test]
fn soup() -> parlife_core::Result<()> {
    let soup = parlife_core::Soup::new(0.5, 7)?;
    let alive = (0..1000).filter(|&x| soup.is_alive(x, 0)).count();
    assert!((450..550).contains(&alive));
    Ok(())
}
