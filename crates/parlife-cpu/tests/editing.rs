//! Edits, reads and copies between advances, against the reference stepper.

use parlife_cpu::one_piece::{Layout, OnePieceEngine};
use parlife_cpu::tiles::TiledEngine;
use parlife_model::engine::{Engine, Request};
use parlife_model::reference::Reference;
use parlife_model::{Edges, Grid, Rect, Rule, Settings, Soup, Span, low_bits, splitmix};
use parlife_simd::Isa;

/// Among them are broad and slim layouts, upright and transposed, with and without short bands, all
/// ways of converting them, bands of over 64 rows, and rows of several tiles and of several spans.
const SIZES: [(u64, u64); 12] = [
    (1, 1),
    (7, 3),
    (64, 64),
    (100, 100),
    (128, 37),
    (37, 128),
    (127, 531),
    (777, 45),
    (5, 1100),
    (1100, 5),
    (4500, 9),
    (4160, 16),
];

struct Random(u64);

impl Random {
    fn word(&mut self) -> u64 {
        self.0 += 1;
        splitmix(7, self.0)
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.word() % limit
    }

    /// A part of `area`, as often tiny as large.
    fn part_of(&mut self, area: Rect) -> Rect {
        let longest = if self.below(2) == 0 { 4 } else { u64::MAX };
        let x = self.below(area.width);
        let y = self.below(area.height);
        Rect {
            x,
            y,
            width: 1 + self.below(longest.min(area.width - x)),
            height: 1 + self.below(longest.min(area.height - y)),
        }
    }
}

fn settings(isa: Isa) -> Settings {
    Settings {
        isa,
        count_births: true,
        ..Settings::default()
    }
}

fn tiles(grid: Grid, isa: Isa) -> Box<dyn Engine> {
    Box::new(TiledEngine::new(grid, grid.area(), Rule::LIFE, &settings(isa)).unwrap())
}

/// One piece, small tiles and large tiles, on every instruction set.
fn all_engines(grid: Grid) -> Vec<Box<dyn Engine>> {
    let mut engines = Vec::new();
    for isa in Isa::available() {
        let layout = Layout::of(grid, isa).unwrap();
        let one_piece = OnePieceEngine::new(grid, layout, Rule::LIFE, &settings(isa)).unwrap();
        let mut large_tiles = tiles(grid, isa);
        large_tiles.reserve_dense().unwrap();
        engines.extend([Box::new(one_piece), tiles(grid, isa), large_tiles]);
    }
    engines
}

fn load(engine: &mut dyn Engine, spans: &[Span<'_>]) {
    let source = Box::new(|sink: &mut parlife_model::SpanSink<'_>| {
        spans.iter().try_for_each(|&span| sink(span))
    });
    engine.load(source).unwrap();
}

fn cells_in(engine: &dyn Engine, area: Rect) -> Vec<(u64, u64)> {
    let mut cells = Vec::new();
    let read = engine.for_each_span(area, &mut |span| {
        assert!(span.population() > 0 && area.contains(span.x, span.y));
        cells.extend(span.columns().map(|x| (x, span.y)));
        Ok(())
    });
    read.unwrap();
    cells
}

/// Brings to life half of the cells in `part`.
fn paste(
    engines: &mut [Box<dyn Engine>],
    reference: &mut Reference,
    part: Rect,
    random: &mut Random,
) {
    let mut rows = vec![Vec::new(); part.height as usize];
    for row in &mut rows {
        for x in (0..part.width).step_by(64) {
            row.push(random.word() & low_bits(part.width - x));
        }
    }
    let spans: Vec<_> = (part.y..)
        .zip(&rows)
        .map(|(y, bits)| Span { x: part.x, y, bits })
        .collect();
    for span in &spans {
        reference.set_cells(span.columns().map(|x| (x, span.y)));
    }
    for engine in engines {
        load(&mut **engine, &spans);
    }
}

fn check_random_steps(width: u64, height: u64, edges: Edges) {
    let grid = Grid::new(width, height, edges).unwrap();
    let mut engines = all_engines(grid);
    let mut reference = Reference::new(width, height, edges, Rule::LIFE);
    let mut random = Random(width * height + edges as u64 * 1000);
    paste(&mut engines, &mut reference, grid.area(), &mut random);
    for step in 0..40 {
        let part = random.part_of(grid.area());
        match random.below(7) {
            0 | 1 => paste(&mut engines, &mut reference, part, &mut random),
            2 | 3 => {
                reference.clear(part);
                for engine in &mut engines {
                    engine.clear(part).unwrap();
                }
            }
            4 => {
                for engine in &mut engines {
                    *engine = engine.copy().unwrap();
                }
            }
            _ => {
                let generations = 1 + random.below(2);
                let births_before = reference.totals().births;
                reference.advance(generations);
                for engine in &mut engines {
                    let tally = engine.advance(Request::new(generations)).unwrap();
                    assert_eq!(tally.births, reference.totals().births - births_before);
                }
            }
        }

        let all = reference.cells();
        let window = random.part_of(grid.area());
        let mut expected = all.clone();
        expected.retain(|&(x, y)| window.contains(x, y));
        for (index, engine) in engines.iter().enumerate() {
            let context = format!("engine {index} on {width} x {height}, {edges:?}, step {step}");
            let is_alive = engine.is_alive(part.x, part.y).unwrap();
            assert_eq!(is_alive, all.contains(&(part.x, part.y)), "{context}");
            assert_eq!(engine.population(), all.len() as u128, "{context}");
            assert!(cells_in(&**engine, window) == expected, "{context}");
        }
    }
    for engine in &mut engines {
        assert!(cells_in(&**engine, grid.area()) == reference.cells());
        engine.clear(grid.area()).unwrap();
        engine.advance(Request::new(1)).unwrap();
        assert_eq!(engine.population(), 0);
    }
}

#[test]
fn random_edits_on_a_torus() {
    for (width, height) in SIZES {
        check_random_steps(width, height, Edges::Wrap);
    }
}

#[test]
fn random_edits_inside_dead_edges() {
    for (width, height) in SIZES {
        check_random_steps(width, height, Edges::Dead);
    }
}

#[test]
fn a_very_long_span_is_loaded_whole() {
    let grid = Grid::new(400_000, 3, Edges::Dead).unwrap();
    let mut random = Random(0);
    let bits: Vec<u64> = (0..6000).map(|_| random.word()).collect();
    let span = Span {
        x: 37,
        y: 1,
        bits: &bits,
    };
    let expected: Vec<_> = span.columns().map(|x| (x, 1)).collect();
    for mut engine in all_engines(grid) {
        load(&mut *engine, &[span]);
        assert!(cells_in(&*engine, grid.area()) == expected);
    }
}

#[test]
fn every_cell_can_be_set_and_cleared_alone_after_an_advance() {
    for (width, height) in [(70, 21), (21, 128), (3, 520)] {
        let grid = Grid::new(width, height, Edges::Wrap).unwrap();
        for mut engine in all_engines(grid) {
            for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
                engine.advance(Request::new(1)).unwrap();
                load(&mut *engine, &[Span::cell(x, y)]);
                assert_eq!(cells_in(&*engine, grid.area()), [(x, y)]);
                engine.clear(Rect::cell(x, y)).unwrap();
                assert_eq!(engine.population(), 0);
            }
        }
    }
}

#[test]
fn an_edit_wakes_settled_cells() {
    let grid = Grid::new(40, 40, Edges::Wrap).unwrap();
    let soup = Soup::new(0.1, 1).unwrap();
    for mut engine in all_engines(grid) {
        let mut reference = Reference::new(40, 40, Edges::Wrap, Rule::LIFE);
        reference.fill(soup);
        engine.fill(soup).unwrap();
        engine.advance(Request::new(1200)).unwrap();
        reference.advance(1200);
        assert!(engine.skips_repeats());

        let (x, y) = reference.cells()[0];
        engine.clear(Rect::cell(x, y)).unwrap();
        reference.clear(Rect::cell(x, y));
        assert!(!engine.skips_repeats());
        engine.advance(Request::new(100)).unwrap();
        reference.advance(100);
        assert_eq!(cells_in(&*engine, grid.area()), reference.cells());
    }
}

#[test]
fn ships_in_flight_are_read_copied_and_cleared() {
    let grid = Grid::new(420, 420, Edges::Dead).unwrap();
    let mut engine = tiles(grid, Isa::best());
    let mut reference = Reference::new(420, 420, Edges::Dead, Rule::LIFE);
    for x in [130, 160, 190] {
        for (y, row) in (150..).zip([0b010, 0b100, 0b111]) {
            let span = Span { x, y, bits: &[row] };
            load(&mut *engine, &[span]);
            reference.set_cells(span.columns().map(|x| (x, y)));
        }
    }
    engine.advance(Request::new(24)).unwrap();
    reference.advance(24);
    let work = engine.usage().work;
    engine.advance(Request::new(12)).unwrap();
    reference.advance(12);
    assert_eq!(engine.usage().work, work, "the gliders left the tiles");

    let cells = reference.cells();
    for (x, y) in (155..165).flat_map(|y| (135..205).map(move |x| (x, y))) {
        assert_eq!(engine.is_alive(x, y).unwrap(), cells.contains(&(x, y)));
    }
    // All of the first glider, and the first column of the second.
    let area = Rect {
        x: 0,
        y: 0,
        width: 170,
        height: 420,
    };
    let mut copy = engine.copy().unwrap();
    copy.clear(area).unwrap();
    assert_eq!(cells_in(&*engine, grid.area()), cells);
    reference.clear(area);
    assert_eq!(reference.cells().len(), 9);
    copy.advance(Request::new(24)).unwrap();
    reference.advance(24);
    assert_eq!(cells_in(&*copy, grid.area()), reference.cells());
}
