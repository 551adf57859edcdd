//! Trees against plain sets of cells.

use std::collections::BTreeSet;

use super::*;
use crate::{ErrorKind, Grid, Rect, Result, Span, splitmix};

/// Each cell is `(y, x)`, so that a set is in the order of spans.
type Cells = BTreeSet<(u64, u64)>;

const AMPLE: u64 = 1 << 30;

/// Seeded numbers.
struct Dice(u64, u64);

impl Dice {
    fn below(&mut self, end: u64) -> u64 {
        self.1 += 1;
        splitmix(self.0, self.1) % end
    }

    fn point(&mut self) -> Point {
        Point::default().moved(self.below(400).into(), self.below(400).into())
    }

    fn area(&mut self) -> Rect {
        Rect {
            x: self.below(200),
            y: self.below(200),
            width: 1 + self.below(200),
            height: 1 + self.below(200),
        }
    }

    fn cells(&mut self) -> Cells {
        let (area, count) = (self.area(), self.below(30).pow(2));
        let cell = |_| {
            (
                area.y + self.below(area.height),
                area.x + self.below(area.width),
            )
        };
        (0..count).map(cell).collect()
    }
}

fn tree_of(cells: &Cells, centre: Point) -> Result<Quadtree> {
    let mut backwards = cells.iter().rev();
    Quadtree::from_spans(
        |sink| backwards.try_for_each(|&(y, x)| sink(Span::cell(x, y))),
        centre,
        AMPLE,
    )
}

fn cells_in(tree: &Quadtree, area: Rect) -> Result<Vec<(u64, u64)>> {
    let mut cells = Vec::new();
    tree.for_each_span(area, &mut |span| {
        assert!(span.population() > 0);
        cells.extend(span.columns().map(|x| (span.y, x)));
        Ok(())
    })?;
    Ok(cells)
}

fn assert_holds(tree: &Quadtree, cells: impl IntoIterator<Item = (u64, u64)>) -> Result<()> {
    let cells = Vec::from_iter(cells);
    assert_eq!(cells_in(tree, Grid::PLANE.area())?, cells);
    assert_eq!(tree.population(), cells.len() as u128);
    let bounds = cells
        .iter()
        .map(|&(y, x)| Rect::cell(x, y))
        .reduce(Rect::union);
    assert_eq!(tree.bounds(), bounds);
    Ok(())
}

#[test]
fn a_tree_holds_its_cells() -> Result<()> {
    for seed in 0..100 {
        let mut dice = Dice(seed, 0);
        let (cells, area) = (dice.cells(), dice.area());
        let tree = tree_of(&cells, dice.point())?;
        assert_holds(&tree, cells.clone())?;
        assert_holds(
            &tree.moved(5, 1 << 61)?,
            cells.iter().map(|&(y, x)| (y + (1 << 61), x + 5)),
        )?;

        let inside = Vec::from_iter(cells.iter().copied().filter(|&(y, x)| area.contains(x, y)));
        assert_eq!(cells_in(&tree, area)?, inside);
        assert_holds(&tree.cropped(area, AMPLE)?, inside)?;
        for &(y, x) in &cells {
            assert!(tree.is_alive(x, y));
            assert_eq!(tree.is_alive(x + 1, y), cells.contains(&(y, x + 1)));
        }
    }
    Ok(())
}

#[test]
fn the_centred_form_depends_on_the_cells_alone() -> Result<()> {
    for seed in 0..100 {
        let mut dice = Dice(seed, 0);
        let (cells, centre) = (dice.cells(), dice.point());
        let direct = tree_of(&cells, centre)?;
        let far = centre.moved(1 << 61, 48);
        for other in [dice.point(), centre.moved(0, 1), centre.moved(64, 0), far] {
            let tree = tree_of(&cells, other)?;
            assert_eq!(tree.centred_on(centre, AMPLE)?, direct);
            let source = |sink: &mut crate::SpanSink<'_>| {
                tree.for_each_span_unsorted(Grid::PLANE.area(), sink)
            };
            assert_eq!(Quadtree::from_spans(source, centre, AMPLE)?, direct);
        }
    }
    Ok(())
}

#[test]
fn trees_combine_as_sets_do() -> Result<()> {
    for seed in 0..100 {
        let mut dice = Dice(seed, 0);
        let a = dice.cells();
        let b = &dice.cells() | &a.iter().copied().take(200).collect();
        let (first, second) = (tree_of(&a, dice.point())?, tree_of(&b, dice.point())?);
        assert_holds(&first.union(&second, AMPLE)?, &a | &b)?;
        assert_holds(&first.difference(&second, AMPLE)?, &a - &b)?;
        assert_holds(&first.symmetric_difference(&second, AMPLE)?, &a ^ &b)?;
    }
    Ok(())
}

#[test]
fn a_tree_is_transposed_and_compared() -> Result<()> {
    for seed in 0..50 {
        let mut dice = Dice(seed, 0);
        let cells = dice.cells();
        let tree = tree_of(&cells, dice.point())?;
        let mirrored = tree.transposed(AMPLE)?;
        let swapped: Cells = cells.iter().map(|&(y, x)| (x, y)).collect();
        assert!(mirrored.has_same_cells(&tree_of(&swapped, dice.point())?, AMPLE)?);
        assert_holds(&mirrored, swapped)?;
    }
    let rising = tree_of(&[(0, 1), (1, 0)].into(), Point::default())?;
    let falling = tree_of(&[(0, 0), (1, 1)].into(), Point::default())?;
    assert!(!rising.has_same_cells(&falling, AMPLE)?);
    Ok(())
}

#[test]
fn columns_are_counted_exactly() -> Result<()> {
    for seed in 0..100 {
        let mut dice = Dice(seed, 0);
        let cells = dice.cells();
        let tree = tree_of(&cells, dice.point())?;
        let mut counter = AreaCounter::new(&tree);
        for width in [1, 16, 1 + dice.below(200), u64::MAX] {
            let row = dice.area();
            let mut counts = vec![0; row.width.div_ceil(width) as usize];
            counter.count_columns(row, width, &mut counts);
            for &(_, x) in cells.iter().filter(|&&(y, x)| row.contains(x, y)) {
                counts[((x - row.x) / width) as usize] -= 1;
            }
            assert!(counts.iter().all(|&count| count == 0), "seed {seed}");
        }
    }
    Ok(())
}

#[test]
fn a_packed_tree_reads_back_and_a_damaged_one_does_no_harm() -> Result<()> {
    for seed in 0..30 {
        let mut dice = Dice(seed, 0);
        let tree = tree_of(&dice.cells(), dice.point())?;
        let mut bytes = Vec::new();
        tree.pack(&mut bytes)?;
        assert_eq!(Quadtree::unpack(&bytes[..], AMPLE)?, tree);
        assert!(Quadtree::unpack(&bytes[..bytes.len() - 1], AMPLE).is_err());
        for _ in 0..100 {
            let mut damaged = bytes.clone();
            let last = bytes.len() as u64 - 1;
            let from_an_end = dice.below(40).min(last);
            let index = [from_an_end, last - from_an_end][dice.below(2) as usize];
            damaged[index as usize] = dice.below(256) as u8;
            if let Ok(other) = Quadtree::unpack(&damaged[..], AMPLE) {
                let cells = cells_in(&other, Grid::PLANE.area())?;
                assert_holds(&other, cells)?;
            }
        }
    }
    Ok(())
}

#[test]
fn a_vast_tree_is_never_expanded() -> Result<()> {
    let mut builder = TreeBuilder::new(AMPLE);
    let mut node = builder.add_leaf([0x00ff; LEAF_SIDE])?;
    for level in LEAF_LEVEL + 1..=55 {
        node = builder.add_branch(level, [node; 4])?;
    }
    let corner = Point::default();
    let stripes = builder.finish(Square {
        level: 55,
        node,
        corner,
    })?;
    assert_eq!(stripes.population(), 1 << 109);

    let limit = 1 << 20;
    let full = stripes.union(&stripes.moved(8, 0)?, limit)?;
    let area = Rect {
        x: 3,
        y: 77,
        width: 10u64.pow(15),
        height: 10u64.pow(15),
    };
    let part = full
        .cropped(area, limit)?
        .centred_on(corner.moved(12345, 1), limit)?;
    assert_eq!(
        (part.population(), part.bounds()),
        (10u128.pow(30), Some(area))
    );
    assert_eq!(
        cells_in(
            &part,
            Rect {
                x: 0,
                y: 77,
                width: 5,
                height: 1
            }
        )?,
        [(77, 3), (77, 4)]
    );
    let mut stop = |span: Span<'_>| {
        assert_eq!(
            span.extent().map(|columns| (columns.start, span.y)),
            Some((3, 77))
        );
        Err(crate::Error::stopped())
    };
    assert!(part.for_each_span(area, &mut stop).is_err());
    let mut counts = [0; 4];
    AreaCounter::new(&part).count_columns(area, 3 * 10u64.pow(14), &mut counts);
    assert_eq!(counts, [3, 3, 3, 1].map(|tenths| tenths * 10u128.pow(29)));
    assert_eq!(
        part.moved(-4, 0).unwrap_err().kind(),
        ErrorKind::OutsideGrid
    );
    assert_eq!(
        part.cropped(area, 1000).unwrap_err().kind(),
        ErrorKind::Memory
    );
    Ok(())
}
