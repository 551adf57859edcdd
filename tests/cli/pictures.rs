//! PNGs and GIFs, decoded again.

use std::io::Cursor;

use parlife_core::picture::colour;

use crate::folder::Folder;

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!";

/// A picture as rows of `#` for a live colour and `.` for any other.
type Rows = Vec<String>;

fn rows(pixels: &[u8], palette: &[u8], width: usize) -> Rows {
    let dark = colour(3)[1];
    let symbol = |&pixel: &u8| {
        if palette[3 * usize::from(pixel) + 1] > dark {
            '#'
        } else {
            '.'
        }
    };
    pixels
        .chunks(width)
        .map(|row| row.iter().map(symbol).collect())
        .collect()
}

fn png(bytes: &[u8]) -> Rows {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width;
    rows(
        &pixels,
        reader.info().palette.as_ref().unwrap(),
        width as usize,
    )
}

fn gif(bytes: &[u8]) -> Vec<Rows> {
    let mut decoder = gif::Decoder::new(bytes).unwrap();
    assert_eq!(decoder.repeat(), gif::Repeat::Infinite);
    let width = usize::from(decoder.width());
    let palette = decoder.global_palette().unwrap().to_vec();
    let mut screen = vec![0; width * usize::from(decoder.height())];
    let mut frames = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let (left, top) = (usize::from(frame.left), usize::from(frame.top));
        for (y, pixels) in (top..).zip(frame.buffer.chunks(frame.width.into())) {
            for (shown, &pixel) in screen[y * width + left..].iter_mut().zip(pixels) {
                if Some(pixel) != frame.transparent {
                    *shown = pixel;
                }
            }
        }
        frames.push(rows(&screen, &palette, width));
    }
    frames
}

#[test]
fn a_png_at_scale_one_is_the_cells() {
    let folder = Folder::new();
    let soup = "run --soup 0.3 --size 131x70 -g 9";
    let cells = folder
        .text(&format!("{soup} --to rows"))
        .replace('0', ".")
        .replace('1', "#");
    assert_eq!(
        png(&folder.output(&format!("{soup} --to png --scale 1"))),
        cells.lines().collect::<Vec<_>>()
    );
}

#[test]
fn crop_and_scale_count_as_a_listing_does() {
    let folder = Folder::new();
    folder.write("glider.rle", GLIDER);
    let picture = |flags: &str| png(&folder.output(&format!("convert --to png {flags}")));
    assert_eq!(
        picture("glider.rle --crop -1,-1,4x3 --scale 1"),
        ["....", "..#.", "...#"]
    );
    assert_eq!(
        picture("coords.txt --crop 2,4,2x2 --scale 2"),
        ["..##", "..##", "....", "...."]
    );
    assert_eq!(picture("coords.txt --scale 1/4"), ["#...", "#...", "...#"]);
}

#[test]
fn lone_cells_on_a_vast_grid_can_be_seen() {
    let folder = Folder::new();
    folder.write(
        "far.txt",
        "1000000000000 1000000000000 0\n100000000000, 0\n900000000000, 700000000000\n",
    );
    let picture = png(&folder.output("convert far.txt --to png"));
    assert!((800..=1600).contains(&picture.len()));
    assert!((20..100).contains(&picture.concat().matches('#').count()));
}

#[test]
fn an_empty_grid_gives_an_empty_picture() {
    let folder = Folder::new();
    let picture = png(&folder.output("run gun.rle -g 1 --rule B/S --to png")).concat();
    assert!(!picture.is_empty() && !picture.contains('#'));
}

#[test]
fn a_gif_has_the_first_generation_every_nth_and_the_last() {
    let folder = Folder::new();
    let run =
        |flags: String| folder.output(&format!("run --soup 0.3 --size 40x30 --scale 2 {flags}"));
    let stills = [0, 3, 6, 7].map(|generation| png(&run(format!("-g {generation} --to png"))));
    assert_eq!(gif(&run("-g 7 --every 3 --to gif".into())), stills);
}

#[test]
fn a_gif_holds_still_while_its_pattern_travels() {
    let folder = Folder::new();
    folder.write("glider.rle", GLIDER);
    // Far enough for the later frames to be counted at coarser scales than the first.
    let frames = gif(&folder.output("run glider.rle -g 16000 --every 4000 --to gif"));
    let place = |frame: &Rows| {
        frame
            .iter()
            .enumerate()
            .find_map(|(y, row)| Some((row.find('#')?, y)))
            .unwrap()
    };
    let places: Vec<_> = frames.iter().map(place).collect();
    // 1000 cells a frame, at 8 cells a pixel.
    let expected: Vec<_> = (0..5)
        .map(|frame| (places[0].0 + 125 * frame, places[0].1 + 125 * frame))
        .collect();
    assert_eq!(places, expected);
}

#[test]
fn a_scale_that_is_outgrown_is_lowered() {
    let folder = Folder::new();
    folder.write("far.lif", "#Life 1.06\n0 0\n200000 0\n");
    let run = |flags: &str| {
        let mut command = folder.parlife(&format!(
            "run far.lif --rule B/S0 --size 1e6x4 -g 1 --scale 3 {flags}"
        ));
        let message = "parlife: the pattern is too large for --scale, and is drawn at 1/4\n";
        command
            .assert()
            .success()
            .stderr(message)
            .get_output()
            .stdout
            .clone()
    };
    let picture = png(&run("--to png"));
    assert!(picture.concat().contains('#') && picture[0].len() > 50_000);
    assert_eq!(gif(&run("--to gif"))[1], picture);
}
