//! The settings and checks that the tests share.

use std::num::NonZeroUsize;

use crate::harness::Action::{self, Advance, Fill, Set};
use crate::harness::{self, BOTH_EDGES, Cell, soup, soup_cells};
use parlife_core::engine::BlockEngine;
use parlife_core::{Edges, EngineChoice, Grid, Isa, Rect, Rule, Settings, Simulation};
use parlife_cpu::tiles::TiledEngine;

/// The generations in a pass of the tiles.
pub(crate) const HALO: u64 = 12;
pub(crate) const BLINKER: [Cell; 3] = [(0, 1), (1, 1), (2, 1)];
pub(crate) const BLOCK: [Cell; 4] = [(0, 0), (1, 0), (0, 1), (1, 1)];

pub(crate) fn settings(isa: Isa, threads: usize, count_births: bool) -> Settings {
    Settings {
        isa,
        threads: NonZeroUsize::new(threads).unwrap(),
        count_births,
        max_memory: 1 << 30,
        engine: EngineChoice::TilesOnly,
        device: None,
    }
}

pub(crate) fn counting() -> Settings {
    settings(Isa::best(), 2, true)
}

/// The same settings as a user gets them, in one piece, and in tiles.
pub(crate) fn on_each_engine(tiled: Settings) -> [Settings; 3] {
    let whole = Settings {
        engine: EngineChoice::OnePiece,
        ..tiled.clone()
    };
    [
        Settings {
            engine: EngineChoice::Auto,
            ..tiled.clone()
        },
        whole,
        tiled,
    ]
}

/// Compares every engine and instruction set, with and without counting, after each action.
pub(crate) fn check(width: u64, height: u64, edges: Edges, rule: Rule, actions: &[Action]) {
    let modes = Isa::available()
        .into_iter()
        .flat_map(|isa| [(isa, true), (isa, false)]);
    let modes = modes.zip(
        [1, 2, 3, 7]
            .into_iter()
            .cycle()
            .skip((width + height) as usize % 4),
    );
    let engines =
        modes.map(|((isa, count), threads)| on_each_engine(settings(isa, threads, count)));
    // The usual choice only moves cells between the other two, so the first mode is enough for it.
    let runs = engines
        .enumerate()
        .flat_map(|(mode, engines)| engines.into_iter().skip(mode.min(1)));
    let runs: Vec<_> = runs.map(|settings| (settings, 1)).collect();
    harness::check((width, height), edges, rule, actions, &runs);
}

/// The same soup on small and on large tiles, through full and short passes.
pub(crate) fn check_soup(width: u64, height: u64) {
    let soup = soup(0.4, width * 1000 + height);
    for edges in BOTH_EDGES {
        for start in [Fill(soup), Set(soup_cells(width, height, soup))] {
            check(
                width,
                height,
                edges,
                Rule::LIFE,
                &[start, Advance(2 * HALO + 1 + (width + height) % 11)],
            );
        }
    }
}

pub(crate) fn engine_with(
    grid: Grid,
    rule: Rule,
    cells: impl Iterator<Item = Cell>,
) -> Box<dyn BlockEngine> {
    let mut engine = TiledEngine::new(grid, grid.area(), rule, &counting()).unwrap();
    harness::load(&mut engine, cells);
    Box::new(engine)
}

/// Reading an area must give just those of all cells that lie in it.
pub(crate) fn check_part(run: &Simulation, area: Rect) {
    let (mut read, mut expected) = (Vec::new(), run.cells().unwrap());
    run.for_each_span(area, &mut |span| {
        read.extend(span.columns().map(|x| (x, span.y)));
        Ok(())
    })
    .unwrap();
    expected.retain(|&(x, y)| area.contains(x, y));
    assert!(read == expected, "{area:?}");
}
