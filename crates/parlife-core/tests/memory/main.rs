//! Whatever grows with the input stays within the memory limit, as the allocator sees it.

mod heap;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::num::NonZeroUsize;

use parlife_core::checkpoint::{Job, Settling};
use parlife_core::cluster::Cluster;
use parlife_core::formats::Format;
use parlife_core::picture::{self, Animation, Framing};
use parlife_core::{
    CellHash, Edges, EngineChoice, ErrorKind, Grid, Input, Result, Rule, Settings, Simulation,
    Soup, Span,
};

use self::heap::Heap;

type Cell = (u64, u64);

const GLIDER: [Cell; 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
const BLOCK: [Cell; 4] = [(0, 0), (1, 0), (0, 1), (1, 1)];
const MIB: u64 = 1 << 20;

const JOB: Job = Job {
    first_generation: 0,
    generations: 1000,
    format: Format::Rle,
    settling: Settling::NotSought,
};

fn torus(side: u64) -> Grid {
    Grid::new(side, side, Edges::Wrap).unwrap()
}

fn settings(max_memory: u64) -> Settings {
    Settings {
        max_memory,
        threads: NonZeroUsize::MIN,
        ..Settings::default()
    }
}

fn loaded(cluster: &Cluster, grid: Grid, cells: &[Cell], limit: u64) -> Result<Simulation> {
    let mut life = Simulation::on(cluster, grid, Rule::LIFE, &settings(limit))?;
    life.set_cells(cells.iter().copied())?;
    Ok(life)
}

/// Copies of a pattern in rows and columns, one copy after another.
fn lattice(pattern: &[Cell], (columns, rows): Cell, spacing: u64) -> Vec<Cell> {
    let mut cells = Vec::new();
    for index in 0..columns * rows {
        let left = 500 + index % columns * spacing;
        let top = 500 + index / columns * spacing;
        cells.extend(pattern.iter().map(|(x, y)| (left + x, top + y)));
    }
    cells
}

fn sorted(mut cells: Vec<Cell>) -> Vec<Cell> {
    cells.sort_unstable_by_key(|&(x, y)| (y, x));
    cells
}

fn shuffled(mut cells: Vec<Cell>) -> Vec<Cell> {
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    cells.sort_by_cached_key(|cell| hasher.hash_one(cell));
    cells
}

fn hash(grid: Grid, cells: &[Cell], shift: u64) -> CellHash {
    cells
        .iter()
        .map(|&(x, y)| CellHash::of(Span::cell(x + shift, y + shift), grid))
        .sum()
}

#[test]
fn gliders_take_little_memory_in_any_order_and_can_be_read_and_saved_in_it() -> Result<()> {
    let heap = Heap::take();
    let grid = torus(1 << 30);
    let limit = 6 * MIB;
    for shape in [(200, 150), (30_000, 1)] {
        let one_by_one = lattice(&GLIDER, shape, 333);
        let in_order = sorted(one_by_one.clone());
        for cells in [&one_by_one, &in_order, &shuffled(in_order.clone())] {
            heap.within(limit, || -> Result<()> {
                let mut life = loaded(&Cluster::solo(), grid, cells, limit)?;
                life.advance(24)?;
                let mut expected = in_order.iter().map(|&(x, y)| (x + 6, y + 6));
                life.for_each_span(grid.area(), &mut |span| {
                    for x in span.columns() {
                        assert_eq!(Some((x, span.y)), expected.next());
                    }
                    Ok(())
                })?;
                assert_eq!(expected.next(), None);
                life.save(JOB, io::sink())
            })?;
        }
    }
    Ok(())
}

#[test]
fn with_no_limit_shuffled_cells_take_about_the_memory_of_sorted_ones() {
    let heap = Heap::take();
    let gliders = (torus(1 << 30), lattice(&GLIDER, (200, 150), 333));
    let dust = (torus(12_000), lattice(&[(0, 0)], (115, 115), 97));
    let crowd = (torus(1 << 30), lattice(&[(0, 0)], (700, 700), 11));
    for (grid, cells) in [gliders, dust, crowd] {
        let peak = |cells: Vec<Cell>| {
            let (life, peak) = heap.measure(|| loaded(&Cluster::solo(), grid, &cells, u64::MAX));
            assert_eq!(life.unwrap().hash(), hash(grid, &cells, 0));
            peak
        };
        let in_order = peak(sorted(cells.clone()));
        let in_disorder = peak(shuffled(cells));
        assert!(
            in_disorder < in_order * 3 / 2 + 8 * MIB,
            "{in_disorder} bytes against {in_order} on {grid}"
        );
    }
}

#[test]
fn shuffled_cells_fit_where_sorted_ones_do_and_are_refused_within_the_limit_elsewhere() {
    let heap = Heap::take();
    let grid = torus(12_000);
    let cells = shuffled(lattice(&[(0, 0)], (115, 115), 97));
    for (limit, fits) in [(3 * MIB, false), (16 * MIB, false), (32 * MIB, true)] {
        match heap.within(limit, || loaded(&Cluster::solo(), grid, &cells, limit)) {
            Ok(life) => assert!(fits && life.hash() == hash(grid, &cells, 0)),
            Err(error) => assert!(!fits && error.kind() == ErrorKind::Memory, "{error}"),
        }
    }
}

#[test]
fn cells_that_wait_to_be_sorted_end_up_as_those_that_do_not() -> Result<()> {
    let _heap = Heap::take();
    let grid = torus(1 << 30);
    // Some of the blocks and the crowd fall on gliders, and every glider is given twice.
    let gliders = lattice(&GLIDER, (20, 20), 333);
    let first = [gliders.clone(), gliders, lattice(&BLOCK, (9, 9), 667)].concat();
    let second = [
        lattice(&GLIDER, (18, 18), 340),
        lattice(&BLOCK, (150, 150), 3),
    ]
    .concat();
    let run = |limit, order: fn(Vec<Cell>) -> Vec<Cell>| -> Result<_> {
        let mut life = loaded(&Cluster::solo(), grid, &order(first.clone()), limit)?;
        life.advance(30)?;
        life.set_cells(order(second.clone()))?;
        let edited = life.cells()?;
        life.advance(50)?;
        Ok((edited, life.cells()?))
    };
    // With no limit, so few tiles are one batch, and no cell waits.
    let expected = run(u64::MAX, sorted)?;
    for order in [sorted, shuffled, std::convert::identity] {
        assert!(run(6 * MIB, order)? == expected);
    }
    Ok(())
}

#[test]
fn a_search_counts_its_copies_when_the_cells_grow() -> Result<()> {
    let heap = Heap::take();
    let limit = 8 * MIB;
    let rule = "B12/S012345678".parse()?;
    let outcome = heap.within(limit, || {
        // HashLife would have room for this pattern.
        let settings = Settings {
            engine: EngineChoice::Tiles,
            ..settings(limit)
        };
        let mut life = Simulation::new(torus(1 << 30), rule, &settings)?;
        life.set_cells([(50_000, 50_000)])?;
        life.advance(1700)?;
        life.advance_until_settled(1 << 20)
    });
    assert!(matches!(outcome, Err(error) if error.kind() == ErrorKind::Memory));
    Ok(())
}

#[test]
fn ranks_share_out_gliders_within_their_limits() {
    let heap = Heap::take();
    let grid = torus(1 << 30);
    let cells = shuffled(lattice(&GLIDER, (400, 300), 333));
    let limit = 14 * MIB;
    // Batches on their way are of a fixed size.
    let in_flight = 2 * MIB;
    let hashes = heap.within(2 * limit + in_flight, || {
        Cluster::on_threads(2, |cluster| -> Result<_> {
            let mut life = loaded(cluster, grid, &cells, limit)?;
            life.advance(12)?;
            life.rebalance()?;
            Ok(life.hash())
        })
    });
    for outcome in hashes {
        assert_eq!(outcome.unwrap(), hash(grid, &cells, 3));
    }
}

#[test]
fn where_memory_is_short_the_cuts_follow_it_and_not_the_population() {
    let _heap = Heap::take();
    let grid = torus(1 << 30);
    let mut cells = lattice(&BLOCK, (30, 30), 1000);
    cells.extend(lattice(&BLOCK, (100, 100), 4));
    let cells = sorted(cells);
    let outcomes = Cluster::on_threads(2, |cluster| -> Result<_> {
        let mut life = loaded(cluster, grid, &cells, 3 * MIB)?;
        life.advance(1)?;
        Ok(life.hash())
    });
    assert!(outcomes.iter().all(Result::is_ok), "{outcomes:?}");
}

#[test]
fn a_move_that_would_not_fit_is_left_out() {
    let _heap = Heap::take();
    let grid = torus(1 << 30);
    // Once the cuts are placed, these all come to rank 1.
    let far_blocks: Vec<Cell> = lattice(&BLOCK, (25, 20), 1000)
        .into_iter()
        .map(|(x, y)| (x + (1 << 29), y + (1 << 29)))
        .collect();
    let moves = |limit_of_rank_0| {
        let outcomes = Cluster::on_threads(2, |cluster| -> Result<_> {
            let limit = [limit_of_rank_0, 64 * MIB][cluster.rank()];
            let mut life = loaded(cluster, grid, &lattice(&BLOCK, (2, 1), 1000), limit)?;
            life.set_cells(far_blocks.iter().copied())?;
            life.rebalance()?;
            life.advance(5)?;
            assert_eq!(life.population(), 4 * 502);
            Ok(life.workload().moves)
        });
        outcomes.into_iter().next().unwrap().unwrap()
    };
    assert_eq!(moves(64 * MIB), 1);
    assert_eq!(moves(MIB / 2), 0);
}

/// A soup of 2000 × 2000 cells, which take about 0.8 MiB.
fn soup(density: f64, limit: u64) -> Result<Simulation> {
    let mut life = Simulation::new(torus(2000), Rule::LIFE, &settings(limit))?;
    life.fill(Soup::new(density, 1)?)?;
    Ok(life)
}

fn at_scale(scale: &str) -> Result<Framing> {
    Ok(Framing {
        scale: Some(scale.parse()?),
        ..Framing::default()
    })
}

#[test]
fn a_census_is_taken_within_the_limit_or_refused() {
    let heap = Heap::take();
    let gun = include_str!("../../../../examples/gosper-gun.rle");
    // A row of blocks is one cluster, which has to be taken apart.
    let blocks = format!("{0}${0}!", "2ob".repeat(2000));
    for (pattern, cap) in [(Some(gun), 100_000), (Some(&blocks), 100), (None, 8)] {
        let census = |limit| {
            let input = pattern.map_or(Input::soup(0.5, (600, 600), 1), Input::text);
            input.load(&settings(limit))?.census(Some(cap))
        };
        let expected = census(u64::MAX).unwrap();
        let mut limit = MIB;
        let found = loop {
            match heap.within(limit, || census(limit)) {
                Ok(found) => break found,
                Err(error) => assert_eq!(error.kind(), ErrorKind::Memory),
            }
            limit += limit / 2;
        };
        assert!(limit > MIB && limit < 64 * MIB, "it took {limit} bytes");
        assert_eq!(found, expected);
    }
}

#[test]
fn a_png_takes_no_memory_for_its_pixels_and_is_the_same_under_any_limit() -> Result<()> {
    let heap = Heap::take();
    for (density, scale) in [(0.001, "2"), (0.001, "1/2"), (0.00002, "1/2")] {
        let draw = |limit| -> Result<_> {
            let mut png = Vec::new();
            picture::write_png(&soup(density, limit)?, at_scale(scale)?, &mut png)?;
            Ok(png)
        };
        assert!(heap.within(MIB, || draw(MIB))? == draw(u64::MAX)?);
    }
    Ok(())
}

#[test]
fn a_gif_is_written_within_the_limit_or_refused_at_its_first_frame() -> Result<()> {
    let heap = Heap::take();
    let add_frames = |limit| -> Result<_> {
        let life = soup(0.3, limit)?;
        let mut animation = Animation::new(at_scale("1/2")?);
        for _ in 0..3 {
            animation.add_frame(&life)?;
        }
        Ok((life, animation))
    };
    let refusal = heap.within(2 * MIB, || add_frames(2 * MIB));
    assert!(matches!(refusal, Err(error) if error.kind() == ErrorKind::Memory));
    heap.within(4 * MIB, || {
        let (_life, animation) = add_frames(4 * MIB)?;
        animation.write_gif(io::sink()).map(drop)
    })
}
