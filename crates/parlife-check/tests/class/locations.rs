//! Where the wrong cells are said to lie, and how they are drawn.

use std::io::Cursor;

use parlife_core::Destination;

use crate::student::{Bug, Job, run};
use crate::{assign, judge};

#[test]
fn errors_with_no_known_cause_are_located() {
    let job = Job::soup(false, (45, 45), 3, 1);
    let mut assignment = assign(&job.text());
    let mut cause = |is_wrong: fn(usize, usize) -> bool| {
        let mut finished = run(&job, Bug::None, (1, 1));
        for (y, row) in finished.cells.iter_mut().enumerate() {
            for (x, cell) in row.iter_mut().enumerate() {
                *cell ^= is_wrong(x, y);
            }
        }
        let verdict = judge(&mut assignment, finished.rows());
        verdict.cause().replace("The wrong cells are all ", "")
    };
    assert_eq!(
        cause(|_, y| matches!(y, 12..=16 | 29..=31)),
        "within 3 rows of y = 15 and y = 30."
    );
    assert_eq!(
        cause(|x, _| x == 0 || x == 44),
        "within 1 column of the left and right edges."
    );
    assert_eq!(
        cause(|x, y| x == 23 || y == 22),
        "within 1 cell of x = 23 and y = 23."
    );
    assert_eq!(
        cause(|x, y| matches!(x, 14 | 31) && matches!(y, 13 | 30)),
        "within 2 cells of the crossings of x = 15 and x = 30 with y = 15 and y = 30."
    );
    assert_eq!(
        cause(|x, y| y == 7 && matches!(x, 3 | 5)),
        "in columns 3 to 5 and row 7."
    );
    assert_eq!(cause(|x, y| (x + 3 * y) % 7 == 0), "over the grid.");
    assert_eq!(
        cause(|x, y| (x, y) == (4, 9)),
        "Only the cell 4, 9 is wrong."
    );
}

#[test]
fn missing_and_extra_cells_have_colours_of_their_own() {
    let mut assignment = assign("4 0\n1100\n0000\n0000\n0000\n");
    let verdict = judge(&mut assignment, "1000\n0000\n0001\n0000\n");
    let mut file = Vec::new();
    assignment
        .draw_difference(&verdict, Destination::writer(&mut file))
        .unwrap();

    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let colour = |x: usize, y: usize| &pixels[3 * (y * width + x) * (width / 4)..][..3];
    assert_eq!(colour(0, 0), [84, 90, 102]);
    assert_eq!(colour(1, 0), [86, 180, 233]);
    assert_eq!(colour(3, 2), [230, 159, 0]);
    assert_eq!(colour(2, 2), [13, 17, 28]);
}
