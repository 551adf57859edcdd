//! The files that courses hand out, and the choice of what to write.

use std::fs;
use std::path::Path;

use crate::folder::{Folder, LISTING};

const HANDOUTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/handouts");

const ACORN: &str = include_str!("../../examples/acorn.cells");

/// Each row of `handouts/cases.tsv` has a file, options, and the cells, the population or the
/// error that they must give.
#[test]
fn every_handout_is_read_or_refused_with_the_cause() {
    let table = fs::read_to_string(Path::new(HANDOUTS).join("cases.tsv")).unwrap();
    let folder = Folder::new();
    for row in table.lines().skip(1) {
        let [name, options, right] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row} does not have three columns")
        };
        fs::copy(Path::new(HANDOUTS).join(name), folder.path(name)).unwrap();
        let arguments = format!("run {name} {options} --to listing");
        if let Some(cause) = right.strip_prefix("error: ") {
            let message = folder.refusal(&arguments);
            assert!(message.contains(cause), "{arguments}: {message}");
            continue;
        }
        let listing = folder.text(&arguments);
        if let Some(population) = right.strip_prefix("population ") {
            let line = format!("\n{population} cells alive at end\n");
            assert!(listing.contains(&line), "{arguments}: {listing}");
            continue;
        }
        let (size, cells) = right.split_once(": ").unwrap();
        let size = size.replace('x', " x ");
        let cells = cells.replace(' ', "\n").replace(',', ", ");
        let start = format!("{cells}\nSimulated 0 cycles on a {size} grid\n");
        assert!(listing.starts_with(&start), "{arguments}: {listing}");
    }
}

#[test]
fn a_huge_picture_is_written_only_if_asked_for() {
    let folder = Folder::new();
    folder.write("acorn.cells", ACORN);
    assert!(
        folder
            .text("run acorn.cells -g 100")
            .starts_with("!Generation 100\n")
    );
    assert_eq!(
        folder.text("run acorn.cells -g 1e5"),
        folder.text("run acorn.cells -g 1e5 --to rle")
    );

    // Two gliders that part fill a picture beyond the format's limit.
    folder.write("parting.cells", "OOO.....O.\nO........O\n.O.....OOO\n");
    assert!(
        folder
            .text("run parting.cells -g 2e6")
            .starts_with("#CXRLE")
    );
    for choice in ["--to cells", "-o out.cells"] {
        let message = folder.refusal(&format!("run parting.cells -g 2e6 {choice}"));
        assert!(message.contains("256 GiB"), "{message}");
    }

    assert!(
        folder
            .text("run matrix.txt --size 1e6")
            .starts_with("#CXRLE")
    );
    assert_eq!(folder.text("run matrix.txt --size 6").len(), 6 * 7);
}

#[test]
fn a_resumed_run_remembers_whether_its_format_was_chosen() {
    let folder = Folder::new();
    folder.write("parting.cells", "OOO.....O.\nO........O\n.O.....OOO\n");
    folder.output("run parting.cells -g 4 --checkpoint default.ckpt");
    folder.output("run parting.cells -g 4 --to cells --checkpoint chosen.ckpt");

    assert!(folder.text("run default.ckpt -g 2e6").starts_with("#CXRLE"));
    let message = folder.refusal("run chosen.ckpt -g 2e6");
    assert!(message.contains("256 GiB"), "{message}");
}

#[test]
fn a_job_is_not_written_against_what_was_stated() {
    let folder = Folder::new();
    folder.write("highlife.rle", "x = 1, y = 1, rule = B36/S23\no!");
    folder.write("torus.rle", "x = 1, y = 1, rule = B3/S23:T5,5\no!");
    folder.write("array.txt", "010\n010\n010\n");
    for (arguments, way_out) in [
        ("convert matrix.txt --to coords", "--edges wrap"),
        ("run matrix.txt -o job.coords", "--edges wrap"),
        ("convert torus.rle --to matrix", "--edges dead"),
        ("convert highlife.rle --size 5 --to coords", "--rule B3/S23"),
        ("convert highlife.rle --size 5 --to matrix", "--rule B3/S23"),
    ] {
        assert!(folder.refusal(arguments).contains(way_out), "{arguments}");
        folder.output(&format!("{arguments} {way_out}"));
    }
    for arguments in ["coords.txt --edges dead", "matrix.txt --rule HighLife"] {
        assert!(
            folder
                .refusal(&format!("convert {arguments}"))
                .contains("use rle")
        );
    }
    // These state no edges.
    for input in ["array.txt", "gun.rle --size 50", "--soup 0.5 --size 5"] {
        folder.output(&format!("convert {input} --to matrix"));
        folder.output(&format!("convert {input} --to coords"));
    }
}

#[test]
fn a_macrocell_tree_keeps_to_the_memory_limit() {
    let folder = Folder::new();
    let leaves = "*$\n".repeat(100_000);
    folder.write("tree.mc", &format!("[M2]\n{leaves}4 1 0 0 0\n"));
    assert!(folder.text("convert tree.mc").ends_with("\no!\n"));
    let message = folder.refusal("convert tree.mc --max-memory 2MB");
    assert!(message.contains("not enough memory"), "{message}");
}

#[test]
fn check_reads_a_figure_to_its_end() {
    let folder = Folder::new();
    for (figure, status) in [("200", 0), ("2e2", 0), ("200e3", 1), ("200k", 1)] {
        folder.write("answer.txt", &LISTING.replace("200", figure));
        folder
            .parlife("check coords.txt answer.txt")
            .assert()
            .code(status);
    }
}
