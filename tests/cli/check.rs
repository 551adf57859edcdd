//! `parlife check`.

use crate::folder::{COORDS, Folder, LISTING, ROWS, fail};

/// A grid that is still busy at its edges after its 20 generations.
const SOUP: &str = "convert --soup 0.4 --size 70x30 -g 20 --to coords -o soup.txt";

impl Folder {
    fn verdict(&self, arguments: &str, output: &str, status: i32) -> String {
        let mut command = self.parlife(&format!("check {arguments} -"));
        let assertion = command.write_stdin(output).assert().code(status).stderr("");
        String::from_utf8(assertion.get_output().stdout.clone()).unwrap()
    }

    /// The likely causes that a verdict gives for a wrong output.
    fn causes(&self, arguments: &str, output: &str) -> String {
        let verdict = self.verdict(arguments, output, 1);
        verdict
            .split("\n\n")
            .find(|part| part.starts_with("Likely cause"))
            .unwrap_or_default()
            .into()
    }
}

/// A listing with each cell moved.
fn moved(listing: &str, change: fn(i64, i64) -> (i64, i64)) -> String {
    let line = |line: &str| match line.split_once(", ") {
        Some((x, y)) => format!("{:?}\n", change(x.parse().unwrap(), y.parse().unwrap())),
        None => format!("{line}\n"),
    };
    listing.lines().map(line).collect()
}

#[test]
fn what_run_writes_is_right() {
    let folder = Folder::new();
    folder.output(SOUP);
    folder.write(
        "vast.txt",
        "1000000000000 999999999999 400\n1, 0\n0, 1\n0, 2\n1, 2\n2, 2\n",
    );
    for (job, format) in [
        ("soup.txt", "listing"),
        (
            "soup.txt --rule B36/S23 --edges dead --size 130x31 -g 7",
            "rows",
        ),
        ("soup.txt -g 0", "listing"),
        ("matrix.txt", "listing"),
        ("vast.txt", "listing"),
        ("gun.rle -g 100", "listing"),
    ] {
        folder.output(&format!("run {job} --to {format} -o result.gz"));
        assert!(
            folder
                .text(&format!("check {job} result.gz"))
                .starts_with("Right: result.gz"),
            "{job}"
        );
    }
    folder.verdict(
        "soup.txt --as summary",
        &folder.text("run soup.txt --to summary"),
        0,
    );
    folder.write("result.txt", LISTING);
    folder
        .parlife("check - result.txt")
        .write_stdin(COORDS)
        .assert()
        .success();
}

#[test]
fn order_and_spelling_are_free() {
    let folder = Folder::new();
    let listing = "Life, by A. Student\r\n(3,4)\r\n\r\n3 2\r\n 3;\t3\r\nBirths: 200 Deaths: 202\r\n\
        3 live cells\r\nsimulated 100 cycles on a 16x12 grid\r\nTime: 0.5 s \x1b[2J";
    assert_eq!(
        folder.verdict("coords.txt", listing, 0),
        "Right: standard input is the listing after 100 generations on a 16 x 12 grid that wraps around.\n\n\
         Lines passed over:\n  line 1: 'Life, by A. Student'\n  line 9: 'Time: 0.5 s \\u{1b}[2J'\n"
    );
    folder.verdict(
        "matrix.txt",
        &format!("Result:\n-----\n{}\n", ROWS.replace('0', "0 ")),
        0,
    );
    folder.write("narrow.txt", "2 2 0\n1, 0\n");
    folder.verdict("narrow.txt", "01\n00\n", 0);
    folder.verdict("narrow.txt", &folder.text("run narrow.txt"), 0);
    folder.verdict("narrow.txt --as rows", "0 1\n0 0\n", 0);
}

#[test]
fn every_fault_of_a_listing_is_named() {
    let listing = "3, 2\n9, 9\n3, 2\n-1, 4\n3.5, 4\n\
        Simulated 100 cycles on a 16 x 12 grid\n3 cells alive at end\nTotal cell deaths: 93\n";
    assert_eq!(
        Folder::new().verdict("coords.txt", listing, 1),
        "\
Wrong: standard input is not the listing after 100 generations on a 16 x 12 grid that wraps around.

Lines at fault:
  line 5: the coordinate '3.5' is not an integer
  line 4: cell -1, 4 is outside a 16 x 12 grid, whose cells run from 0, 0 to 15, 11
  line 3: cell 3, 2 is listed already

Wrong cells, as x, y from 0:
  2 missing, which should be alive: (3, 3) (3, 4)
  2 extra, which should be dead: (-1, 4) (9, 9)
  The wrong cells are all in columns -1 to 9 and rows 3 to 9.

Wrong statistics:
  line 8: the total of cell deaths is 93, and should be 202
  the total of cell births is missing, and should be 200
"
    );
}

#[test]
fn one_fault_is_enough() {
    let folder = Folder::new();
    for (job, output, finding) in [
        (
            "coords.txt",
            format!("3, 3\n{LISTING}"),
            "line 3: cell 3, 3 is listed already",
        ),
        (
            "coords.txt",
            LISTING.replace("3, 3", "1\n3, 3"),
            "line 2: expected two integers",
        ),
        (
            "coords.txt",
            LISTING.replace("16 x 12", "16 x 13"),
            "line 4: the grid's height is 13",
        ),
        (
            "coords.txt",
            format!("{}, {}\n{LISTING}", i64::MAX, i64::MIN),
            "line 1: cell 9223372036854775807",
        ),
        (
            "matrix.txt",
            ROWS.replacen("00000", "0000", 1),
            "line 1: the row has 4 cells, expected 5",
        ),
        (
            "matrix.txt",
            ROWS.replacen("00000", "00020", 1),
            "line 1: unexpected character '2' in column 4",
        ),
        (
            "matrix.txt",
            format!("{ROWS}00000\n"),
            "line 6: the rows end here after 6, expected 5",
        ),
        (
            "matrix.txt",
            format!("7 3\n{ROWS}"),
            "line 1: expected a row of 0 and 1, not '7 3'",
        ),
        ("matrix.txt --as listing", ROWS.into(), "y is missing"),
    ] {
        let verdict = folder.verdict(job, &output, 1);
        assert!(verdict.contains(finding), "{verdict}");
    }
}

#[test]
fn the_first_wrong_cells_are_named_and_the_rest_counted() {
    let folder = Folder::new();
    folder.output(SOUP);
    let listing = folder.text("run soup.txt");
    let cells: Vec<_> = listing.lines().filter(|line| line.contains(',')).collect();
    let expected = format!(
        "{} missing, which should be alive: ({}) ...\n",
        cells.len(),
        cells[..5].join(") (")
    );
    assert!(folder.verdict("soup.txt", "", 1).contains(&expected));
}

#[test]
fn common_mistakes_are_recognised() {
    let folder = Folder::new();
    folder.output(SOUP);
    let run = |options: &str| folder.text(&format!("run {options}"));
    folder.write("corner.txt", "9 5 20\n1, 0\n2, 1\n0, 2\n1, 2\n2, 2\n");
    for (job, output, cause) in [
        ("soup.txt", run("soup.txt --edges dead"), "do not wrap"),
        (
            "matrix.txt",
            run("matrix.txt --edges wrap"),
            "The edges wrap",
        ),
        (
            "soup.txt",
            run("soup.txt -g 19").replace("19 cycles", "20 cycles"),
            "too few",
        ),
        ("soup.txt", run("soup.txt -g 21 --to rows"), "too many"),
        // A blinker is the same a generation before and after, so the totals decide.
        ("coords.txt", run("coords.txt -g 101"), "too many"),
        (
            "soup.txt",
            moved(&run("soup.txt"), |x, y| (y, x)),
            "x and y are swapped",
        ),
        (
            "soup.txt",
            moved(&run("soup.txt"), |x, y| (x + 1, y + 1)),
            "count from 1",
        ),
        (
            "corner.txt",
            run("corner.txt --size 5x9"),
            "width and the height",
        ),
        (
            "coords.txt",
            LISTING.replace("200", "205"),
            "5 initial cells",
        ),
        (
            "coords.txt",
            LISTING
                .replace("deaths: 202", "deaths: 200")
                .replace("births: 200", "births: 202"),
            "births and the deaths",
        ),
    ] {
        let causes = folder.causes(job, &output);
        assert!(
            causes.contains(cause) && causes.lines().count() == 2,
            "{cause}: {causes}"
        );
    }
}

#[test]
fn no_cause_is_made_up() {
    let folder = Folder::new();
    // Dead edges give this job the right cells and totals too.
    assert_eq!(
        folder.causes("coords.txt", &LISTING.replace("202", "7")),
        ""
    );
    assert_eq!(
        folder.causes("coords.txt", &LISTING.replace("3, 4", "5, 5")),
        ""
    );
    // With dead edges this blinker dies out.
    folder.write("seam.txt", "8 8 4\n7, 0\n0, 0\n1, 0\n");
    assert_eq!(folder.causes("seam.txt", "Segmentation fault\n"), "");
}

#[test]
fn an_error_is_no_verdict() {
    let folder = Folder::new();
    folder.write("result.txt", LISTING);
    for (arguments, cause) in [
        ("coords.txt", "<OUTPUT>"),
        ("- -", "both be standard input"),
        ("coords.txt missing.txt", "missing.txt: cannot read"),
        ("gun.rle result.txt", "give -g N"),
        ("gun.rle result.txt result.txt --csv marks.csv", "give -g N"),
        (
            "coords.txt result.txt --csv ./result.txt",
            "result.txt is read",
        ),
        (
            "coords.txt result.txt --csv coords.txt",
            "coords.txt is read",
        ),
        ("coords.txt result.txt --csv no/marks.csv", "cannot write"),
        (
            "coords.txt result.txt result.txt --diff no/diff.png",
            "cannot write",
        ),
        ("coords.txt result.txt --diff wrong.jpg", "ends in .png"),
        (
            "gun.rle result.txt -g 1 --as rows",
            "rows cannot be checked on the unbounded plane",
        ),
    ] {
        let message = folder.refusal(&format!("check {arguments}"));
        assert!(message.contains(cause), "{message}");
    }
    let scattered: String = (0..10_000)
        .map(|cell| format!("{}, 0\n", cell * 100))
        .collect();
    let message = fail(
        folder
            .parlife("check coords.txt - --max-memory 5MB")
            .write_stdin(scattered),
    );
    assert!(
        message.contains("standard input: not enough memory"),
        "{message}"
    );
}

#[test]
fn a_class_gets_a_line_and_a_row_each() {
    let folder = Folder::new();
    folder.write("ada.txt", LISTING);
    folder.write("=1+1,x", &LISTING.replace("200", "205"));
    folder.write("0042", &LISTING.replace("3, 4", "5, 5"));
    let scattered: String = (0..10_000).map(|x| format!("{}, 0\n", x * 100)).collect();
    folder.write("huge.txt", &scattered);
    let mut command = folder.parlife(
        "check coords.txt huge.txt ada.txt =1+1,x 0042 --csv marks.csv --diff diff.png --max-memory 5MB",
    );
    command.assert().code(1).stderr("").stdout(
        "\
unreadable  huge.txt: not enough memory: at least 977.1 KiB needed, 976.6 KiB available
right       ada.txt
wrong       =1+1,x: The births include the 5 initial cells, which should not count.
wrong       0042: The wrong cells are all in columns 3 to 5 and rows 4 to 5.
4 outputs: 1 right, 2 wrong, 1 unreadable
",
    );
    assert_eq!(
        folder.read("marks.csv"),
        r#"output,verdict,cells,statistics,missing,extra,cause
huge.txt,unreadable,wrong,wrong,,,"not enough memory: at least 977.1 KiB needed, 976.6 KiB available"
ada.txt,right,right,right,0,0,
"./=1+1,x",wrong,right,wrong,0,0,"The births include the 5 initial cells, which should not count."
./0042,wrong,wrong,right,1,1,The wrong cells are all in columns 3 to 5 and rows 4 to 5.
"#
    );
    let mut pictures = folder.names();
    pictures.retain(|name| name.extension().is_some_and(|extension| extension == "png"));
    assert_eq!(pictures, [folder.path("diff-4-0042.png")]);

    let table = folder.text("check coords.txt ada.txt ada.txt --csv -");
    assert!(table.starts_with("output,") && table.lines().count() == 3);
}

#[test]
fn a_name_cannot_command_the_terminal() {
    let folder = Folder::new();
    let run = folder
        .parlife("check coords.txt \x1b[2J a\nb")
        .assert()
        .code(1);
    let lines = String::from_utf8_lossy(&run.get_output().stdout);
    assert!(
        lines.starts_with("unreadable  \\u{1b}[2J: cannot read"),
        "{lines}"
    );
    assert_eq!(lines.lines().count(), 3);
}
