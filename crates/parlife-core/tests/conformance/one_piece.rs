//! Grids in one piece, and the moves between that form and tiles.

use crate::harness::Action::{Advance, Fill, Set};
use crate::harness::{self, BOTH_EDGES, GLIDER, check_samples, placed, soup, soup_cells};
use parlife_core::engine::{self, Engine, Request};
use parlife_core::{Edges, EngineChoice, Grid, Rule, Settings, Simulation};

use crate::common::{BLOCK, check_soup, counting, on_each_engine};

#[test]
fn sizes_around_every_boundary_of_a_grid_in_one_piece() {
    // A plane holds 64 columns, and a word 2, 4 or 8 bands, or 64 times as many in a slim layout.
    for long in [
        63, 64, 65, 127, 128, 129, 130, 192, 255, 256, 257, 511, 512, 513, 1536, 4100,
    ] {
        for short in [1, 2, 7, 16, 33] {
            check_soup(long, short);
            check_soup(short, long);
        }
    }
}

#[test]
fn the_two_axes_may_have_different_edges() {
    for (width, height) in [(64, 64), (70, 9), (9, 70), (3, 2000), (2000, 3)] {
        let [torus, boxed] = BOTH_EDGES.map(|edges| Grid::new(width, height, edges).unwrap());
        for grid in [
            Grid {
                y: boxed.y,
                ..torus
            },
            Grid {
                x: boxed.x,
                ..torus
            },
        ] {
            let [usual, whole, tiled] = on_each_engine(counting()).map(|settings| {
                let mut run = Simulation::new(grid, Rule::LIFE, &settings).unwrap();
                run.fill(soup(0.4, 1))
                    .and_then(|()| run.advance(9))
                    .unwrap();
                (run.cells().unwrap(), run.totals())
            });
            assert!(usual == tiled && whole == tiled, "{grid:?}");
        }
    }
}

fn usual_engine(grid: Grid, rule: Rule, max_memory: u64) -> Box<dyn Engine> {
    engine::create(
        grid,
        rule,
        &Settings {
            engine: EngineChoice::Auto,
            max_memory,
            ..counting()
        },
    )
    .unwrap()
}

fn is_in_one_piece(engine: &dyn Engine) -> bool {
    engine.name() == "one piece"
}

#[test]
fn a_lone_glider_moves_to_tiles_and_a_seed_that_explodes_to_one_piece() {
    let (grid, size) = (Grid::new(384, 360, Edges::Wrap).unwrap(), (384, 360));
    for (rule, starts_whole) in [(Rule::LIFE, true), (Rule::from_masks(1 << 1, 0), false)] {
        let mut engine = usual_engine(grid, rule, 1 << 30);
        let mut actions = vec![
            Set(GLIDER.into()),
            Advance(1500),
            Set(placed(&BLOCK, 9, 99, size)),
            Advance(5),
        ];
        if starts_whole {
            let next_to_nothing = soup(1e-9, 0);
            engine.fill(next_to_nothing).unwrap();
            actions.insert(0, Fill(next_to_nothing));
        }
        harness::load(&mut *engine, GLIDER);
        assert_eq!(is_in_one_piece(&*engine), starts_whole);
        engine.advance(Request::new(1500)).unwrap();
        assert_eq!(is_in_one_piece(&*engine), !starts_whole);
        harness::check(
            size,
            Edges::Wrap,
            rule,
            &actions,
            &[(
                Settings {
                    engine: EngineChoice::Auto,
                    ..counting()
                },
                1,
            )],
        );
    }
}

#[test]
fn a_thin_grid_takes_a_few_bits_a_cell_when_crowded_and_little_when_not() {
    for (size, edges) in [(1, 400_000), (400_000, 1), (3, 100_000), (100_000, 8)]
        .into_iter()
        .zip(BOTH_EDGES.repeat(2))
    {
        let soup = soup(0.4, 0);
        let byte_a_cell = Settings {
            engine: EngineChoice::Auto,
            max_memory: size.0 * size.1,
            ..counting()
        };
        for start in [Fill(soup), Set(soup_cells(size.0, size.1, soup))] {
            harness::check(
                size,
                edges,
                Rule::LIFE,
                &[start, Advance(3)],
                &[(byte_a_cell.clone(), 1)],
            );
        }
    }
    for (width, height) in [(1, 1 << 60), (1 << 60, 8), (3, 100_000_000)] {
        let mut engine = usual_engine(
            Grid::new(width, height, Edges::Wrap).unwrap(),
            Rule::LIFE,
            1 << 30,
        );
        harness::load(&mut *engine, [(0, 0)]);
        engine.advance(Request::new(1000)).unwrap();
        assert!(engine.usage().memory < 1 << 20);
        assert_eq!(engine.fill(soup(0.5, 0)).is_ok(), width == 3);
    }
}

#[test]
fn the_last_oscillators_of_a_thin_soup_move_to_tiles_that_take_more_memory() {
    let grid = Grid::new(400_000, 12, Edges::Wrap).unwrap();
    for rule in [Rule::LIFE, "B0123478/S01234678".parse().unwrap()] {
        let mut tiled = engine::create(grid, rule, &counting()).unwrap();
        let mut usual = usual_engine(grid, rule, 1 << 30);
        [&mut tiled, &mut usual]
            .into_iter()
            .for_each(|engine| engine.fill(soup(0.5, 0)).unwrap());
        let in_one_piece = usual.usage().memory;
        assert_eq!(
            usual.advance(Request::new(3000)).unwrap(),
            tiled.advance(Request::new(3000)).unwrap()
        );
        assert_eq!(usual.hash(), tiled.hash());
        assert!(
            !is_in_one_piece(&*usual) && usual.usage().memory > in_one_piece,
            "{rule}"
        );
    }
}

#[test]
fn a_sample_of_a_settled_grid_sees_the_generations_just_before_it() {
    let calls = [(100, 101), (24, 12), (48, 49), (36, 36), (1000, 240)];
    for seed in 0..8 {
        let runs = on_each_engine(counting());
        check_samples(
            (14, 13),
            Edges::Dead,
            Rule::LIFE,
            (soup(0.4, seed), true),
            &calls,
            &runs,
        );
    }
}
