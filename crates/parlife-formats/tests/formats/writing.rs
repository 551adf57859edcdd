//! The exact bytes of each format, and what is refused.

use parlife_formats::{Description, Format, Writer};
use parlife_model::{Edges, Grid, Rect, Result, Rule, Span, Totals, U256};

use crate::{Pattern, assert_refused};

const GLIDER: [(i64, i64); 5] = [(2, 0), (3, 1), (1, 2), (2, 2), (3, 2)];

fn text(pattern: &Pattern, format: Format) -> String {
    let totals = Some(Totals {
        births: U256::new(200),
        deaths: U256::new(202),
    });
    let bytes = pattern
        .write_described(
            format,
            &Description {
                totals,
                ..pattern.description()
            },
        )
        .unwrap();
    bytes.into_iter().map(char::from).collect()
}

#[test]
fn a_bounded_grid_in_every_format() -> Result<()> {
    let glider = Pattern::new(Grid::new(4, 4, Edges::Dead)?, GLIDER);
    let pattern = Pattern {
        rule: "B36/S23".parse()?,
        generation: 7,
        cycles: Some(9),
        ..glider
    };
    let cells = "2, 0\n3, 1\n1, 2\n2, 2\n3, 2\n";
    let summary = "Simulated 9 cycles on a 4 x 4 grid\n5 cells alive at end\n\
                   Total cell deaths: 202\nTotal cell births: 200\n";
    let npy = "{'descr': '|u1', 'fortran_order': False, 'shape': (4, 4), }";
    for (format, expected) in [
        (Format::Coords, &*format!("4\n4\n9\n{cells}")),
        (Format::Listing, &format!("{cells}{summary}")),
        (Format::Summary, summary),
        (Format::Matrix, "4 9\n0010\n0001\n0111\n0000\n"),
        (Format::Rows, "0010\n0001\n0111\n0000\n"),
        (
            Format::Rle,
            "#CXRLE Pos=-1,-2 Gen=7\nx = 3, y = 3, rule = B36/S23:P4,4\nbo$2bo$3o!\n",
        ),
        (
            Format::Cells,
            "!Generation 7\n!Rule: B36/S23\n.O.\n..O\nOOO\n",
        ),
        (
            Format::Life105,
            "#Life 1.05\n#R 23/36\n#P -1 -2\n.*\n..*\n***\n",
        ),
        (
            Format::Life106,
            "#Life 1.06\n#R 23/36\n0 -2\n1 -1\n-1 0\n0 0\n1 0\n",
        ),
        (
            Format::Npy,
            &format!("\u{93}NUMPY\x01\0v\0{npy:117}\n\0\0\x01\0\0\0\0\x01\0\x01\x01\x01\0\0\0\0"),
        ),
        (Format::Pbm, "P4\n4 4\n\x20\x10\x70\0"),
        (Format::Pgm, "P5\n4 4\n255\n\0\0ÿ\0\0\0\0ÿ\0ÿÿÿ\0\0\0\0"),
        (Format::Pairs, cells),
        (Format::None, ""),
    ] {
        assert_eq!(text(&pattern, format), expected, "{format}");
    }
    Ok(())
}

#[test]
fn a_listing_on_the_plane_has_negative_coordinates() {
    let listing = text(&Pattern::new(Grid::PLANE, [(-3, -1)]), Format::Listing);
    assert!(
        listing.starts_with("-3, -1\nSimulated 0 cycles on the unbounded plane\n1 cells alive"),
        "{listing}"
    );
}

#[test]
fn cells_far_apart_take_no_time_or_are_refused() {
    let pattern = Pattern::new(Grid::PLANE, [(-1 << 60, -1 << 60), (1 << 60, 1 << 60)]);
    for format in [Format::Rle, Format::Life105, Format::Life106] {
        assert_eq!(
            Pattern::read(&pattern.write(format).unwrap()[..]).unwrap(),
            pattern,
            "{format}"
        );
    }
    assert_refused(pattern.write(Format::Cells), "limit of 256 GiB");
}

#[test]
fn a_live_run_beyond_32_bits_is_split() -> Result<()> {
    let (mut bytes, bits) = (Vec::new(), [u64::MAX; 1 << 10]);
    let bounds = Rect {
        x: 0,
        y: 0,
        width: 1 << 31,
        height: 1,
    };
    let description = Description::new(Grid::new(bounds.width, 1, Edges::Wrap)?);
    let mut writer = Writer::new(
        Format::Rle,
        &mut bytes,
        &Description {
            bounds: Some(bounds),
            ..description
        },
    )?;
    (0..bounds.width).step_by(64 << 10).try_for_each(|x| {
        writer.put(Span {
            x,
            y: 0,
            bits: &bits,
        })
    })?;
    writer.finish()?;
    assert!(bytes.ends_with(b"\n2147483647oo!\n"));
    Ok(())
}

#[test]
fn unsuitable_grids_are_refused_before_the_run() -> Result<()> {
    let (tube, vast) = (
        Grid::open_where_zero(0, 8, Edges::Wrap)?,
        Grid::new(1 << 40, 1 << 40, Edges::Wrap)?,
    );
    for format in [Format::Matrix, Format::Rows, Format::Npy, Format::Pbm] {
        assert_refused(format.check_writable(tube), "needs a bounded grid");
        assert_refused(format.check_writable(vast), "limit of 256 GiB");
    }
    assert_refused(
        Format::Coords.check_writable(Grid::PLANE),
        "needs a bounded grid",
    );
    assert_refused(
        Format::Matrix.check_writable(Grid::new(4, 5, Edges::Dead)?),
        "square",
    );
    assert_refused(Format::Mcell.check_writable(Grid::PLANE), "not written");
    Format::Coords.check_writable(vast)
}

#[test]
fn a_caller_cannot_produce_a_wrong_file() -> Result<()> {
    let pattern = Pattern::new(Grid::PLANE, GLIDER);
    assert_refused(pattern.write(Format::Summary), "not counted");
    assert_refused(
        pattern.write_described(Format::Rle, &Description::new(Grid::PLANE)),
        "out of bounds",
    );
    let mut writer = Writer::new(Format::Life106, std::io::sink(), &pattern.description())?;
    writer.put(Span::cell(5, 5))?;
    assert_refused(writer.put(Span::cell(5, 5)), "out of order");
    Ok(())
}

#[test]
fn a_full_disk_is_reported() -> Result<()> {
    for open in [Writer::new, Writer::gzipped] {
        let writer = open(
            Format::Life106,
            Box::<[u8]>::leak(Box::new([0; 10])),
            &Description::new(Grid::PLANE),
        )?;
        assert!(writer.finish().is_err());
    }
    Ok(())
}

#[test]
fn a_result_keeps_its_format_unless_that_would_lose_something() -> Result<()> {
    let (torus, highlife) = (Grid::new(8, 8, Edges::Wrap)?, "B36/S23".parse()?);
    for (input, grid, rule, result) in [
        (Format::Coords, torus, Rule::LIFE, Format::Listing),
        (Format::Matrix, torus, Rule::LIFE, Format::Rows),
        (Format::Macrocell, Grid::PLANE, Rule::LIFE, Format::Rle),
        (Format::Cells, Grid::PLANE, Rule::LIFE, Format::Cells),
        (Format::Cells, Grid::PLANE, highlife, Format::Rle),
        (Format::Life105, Grid::PLANE, highlife, Format::Life105),
        (Format::Life105, torus, Rule::LIFE, Format::Rle),
        (Format::Npy, torus, highlife, Format::Npy),
    ] {
        assert_eq!(
            input.default_result(grid, rule),
            result,
            "{input} on {grid} under {rule}"
        );
    }
    Ok(())
}
