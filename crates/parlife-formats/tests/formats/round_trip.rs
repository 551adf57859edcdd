//! What is written reads back, and does not depend on how the cells were cut into spans.

use parlife_formats::{Format, Reader, Writer, write_macrocell};
use parlife_model::quadtree::Point;
use parlife_model::{Axis, Edges, Grid, Rule, Span};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{Pattern, Trickle, seeded};

/// Runs of cells in a patch. A side of the grid is the patch's where `sides` has none.
fn patterns(sides: impl Strategy<Value = [Option<u64>; 2]>) -> impl Strategy<Value = Pattern> {
    let patch = (prop_oneof![1..10u64, 60..200u64], 1..12u64);
    let runs = prop::collection::vec(
        (
            any::<u64>(),
            any::<u64>(),
            prop_oneof![4 => 1..4u64, 1 => 1..140u64],
        ),
        0..60,
    );
    let facts = (
        any::<[u16; 2]>(),
        prop_oneof![Just(0), 0..1u64 << 63],
        0..200u64,
    );
    let edges = select(&[Edges::Wrap, Edges::Dead][..]);
    (patch, sides, edges, any::<[u64; 2]>(), runs, facts).prop_map(
        |((width, height), sides, edges, place, runs, ([birth, survival], generation, cycles))| {
            let grid =
                Grid::open_where_zero(sides[0].unwrap_or(width), sides[1].unwrap_or(height), edges)
                    .unwrap();
            let start = |axis: Axis, length, place: u64| match axis.size() {
                Some(size) => place % (size - length + 1),
                None => {
                    axis.origin()
                        .wrapping_add_signed(place as i64 >> (4 + place % 60))
                        - length / 2
                }
            };
            let (left, top) = (
                start(grid.x, width, place[0]),
                start(grid.y, height, place[1]),
            );
            let cells = runs.into_iter().flat_map(|(x, y, length)| {
                (x % width..width.min(x % width + length))
                    .map(move |x| (top + y % height, left + x))
            });
            let rule = Rule::from_masks(birth, survival);
            Pattern {
                grid,
                rule,
                generation,
                cycles: Some(cycles),
                cells: cells.collect(),
            }
        },
    )
}

/// Unbounded (0), as small as the patch, or larger.
fn any_side() -> impl Strategy<Value = Option<u64>> + Clone {
    select(&[Some(0), None, Some(201), Some(Axis::LIMIT)][..])
}

/// Writes spans that start `lead` cells early, hold `width` cells and end in an empty word.
fn write_in_spans(
    pattern: &Pattern,
    format: Format,
    (lead, width): (u64, u64),
    gzip: bool,
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let open = if gzip { Writer::gzipped } else { Writer::new };
    let mut writer = open(format, &mut bytes, &pattern.description()).unwrap();
    let mut cells = pattern.cells.iter().peekable();
    while let Some(&&(y, first)) = cells.peek() {
        let (x, mut bits) = (
            first.saturating_sub(lead),
            vec![0; (lead + width) as usize / 64 + 2],
        );
        while let Some((_, column)) = cells.next_if(|cell| cell.0 == y && cell.1 < first + width) {
            bits[(column - x) as usize / 64] |= 1 << ((column - x) % 64);
        }
        writer.put(Span { x, y, bits: &bits }).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

fn round_trip(pattern: &Pattern, format: Format, cut: (u64, u64)) -> Pattern {
    let bytes = pattern.write(format).unwrap();
    assert_eq!(
        write_in_spans(pattern, format, cut, false),
        bytes,
        "{format}"
    );
    let longest_line = bytes
        .split(|&byte| byte == b'\n')
        .skip(2)
        .map(<[u8]>::len)
        .max()
        .unwrap_or(0);
    assert!(format != Format::Rle || longest_line <= 70);
    assert!(format != Format::Life105 || longest_line <= 80);
    let read = Pattern::read(&bytes[..]).unwrap();
    let gzipped = write_in_spans(pattern, format, cut, true);
    assert!(gzipped.starts_with(&[0x1F, 0x8B]));
    assert_eq!(
        Pattern::read_as(Trickle(&gzipped, 7), Some(format), None).unwrap(),
        read,
        "{format}"
    );
    read
}

fn cuts() -> impl Strategy<Value = (u64, u64)> {
    (0..130u64, 1..200u64)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn rle_keeps_position_generation_rule_and_grid(pattern in patterns([any_side(), any_side()]), cut in cuts()) {
        prop_assert_eq!(round_trip(&pattern, Format::Rle, cut), Pattern { cycles: None, ..pattern });
    }

    #[test]
    fn macrocell_keeps_them_too(pattern in patterns([any_side(), any_side()]), cut in cuts()) {
        let bytes = pattern.write(Format::Macrocell)?;
        let tree = Reader::open(&bytes[..], None)?.tree(pattern.grid)?.expect("it is a tree");
        let realigned = tree.centred_on(Point::default().moved(cut.0.into(), cut.1.into()), 1 << 30)?;
        let mut from_tree = Vec::new();
        write_macrocell(&realigned, &pattern.description(), 1 << 30, &mut from_tree)?;
        prop_assert_eq!(from_tree, bytes);
        prop_assert_eq!(round_trip(&pattern, Format::Macrocell, cut), Pattern { cycles: None, ..pattern });
    }

    #[test]
    fn plain_formats_keep_what_they_can(pattern in patterns(Just([Some(0); 2])), cut in cuts()) {
        let bare = Pattern { cells: pattern.cells.clone(), rule: pattern.rule, ..Pattern::new(Grid::PLANE, []) };
        prop_assert_eq!(&round_trip(&pattern, Format::Life106, cut), &bare);
        prop_assert_eq!(round_trip(&pattern, Format::Life105, cut), bare);
        let bounds = pattern.description().bounds.unwrap_or_default();
        let moved = pattern.cells.iter().map(|(y, x)| ((x - bounds.x) as i64, (y - bounds.y) as i64));
        let moved = Pattern { rule: pattern.rule, ..Pattern::new(Grid::PLANE, moved) };
        prop_assert_eq!(round_trip(&pattern, Format::Cells, cut), moved);
    }

    #[test]
    fn bounded_formats_keep_the_size(pattern in patterns(select(&[[None; 2], [Some(201); 2]][..])), cut in cuts()) {
        let (width, height) = pattern.grid.size().unwrap();
        let on = |edges, cycles| {
            let empty = Pattern::new(Grid::new(width, height, edges).unwrap(), []);
            Pattern { cells: pattern.cells.clone(), cycles, ..empty }
        };
        prop_assert_eq!(round_trip(&pattern, Format::Coords, cut), on(Edges::Wrap, pattern.cycles));
        prop_assert_eq!(round_trip(&pattern, Format::Npy, cut), on(Edges::Wrap, None));
        prop_assert_eq!(round_trip(&pattern, Format::Pbm, cut), on(Edges::Wrap, None));
        prop_assert_eq!(round_trip(&pattern, Format::Pgm, cut), on(Edges::Wrap, None));
        for format in [Format::Rows, Format::Pairs] {
            // With no header, some are taken for another format, and no pairs are no file.
            if format == Format::Rows || !pattern.cells.is_empty() {
                let bytes = write_in_spans(&pattern, format, cut, false);
                let size = (format == Format::Pairs).then_some((width, height));
                prop_assert_eq!(Pattern::read_as(&bytes[..], Some(format), size).unwrap(), on(Edges::Wrap, None));
            }
        }
        if width == height {
            prop_assert_eq!(round_trip(&pattern, Format::Matrix, cut), on(Edges::Dead, pattern.cycles));
        }
    }
}

#[test]
fn a_row_longer_than_every_buffer() {
    let cells = (0..300_000)
        .filter(|x| x % 7 < 2 && x % 1000 < 800)
        .map(|x| (x, x % 2));
    let pattern = Pattern::new(Grid::new(300_000, 2, Edges::Wrap).unwrap(), cells);
    for format in [
        Format::Rle,
        Format::Cells,
        Format::Coords,
        Format::Npy,
        Format::Pbm,
        Format::Pgm,
        Format::Rows,
    ] {
        let bytes = write_in_spans(&pattern, format, (0, 300_000), false);
        let read = Pattern::read_as(&bytes[..], None, pattern.grid.size()).unwrap();
        assert!(read.cells == pattern.cells, "{format}");
    }
}

#[test]
fn empty_coords_are_not_taken_for_a_matrix() {
    let pattern = Pattern {
        cycles: Some(10),
        ..Pattern::new(Grid::new(2, 5, Edges::Wrap).unwrap(), [])
    };
    assert_eq!(round_trip(&pattern, Format::Coords, (0, 1)), pattern);
}
