//! Runs and conversions that succeed, and their reports.

use std::fs;

use serde_json::{Value, json};

use crate::folder::{COORDS, Folder, LISTING, MATRIX, ROWS, succeed};

fn report(command: &mut assert_cmd::Command) -> Value {
    serde_json::from_slice(&succeed(command.args(["-o", "result", "--report", "-"]))).unwrap()
}

#[test]
fn coords_gives_a_listing_and_matrix_gives_rows() {
    let folder = Folder::new();
    assert_eq!(folder.text("run coords.txt"), LISTING);
    assert_eq!(folder.text("run matrix.txt --device cpu"), ROWS);
    folder
        .parlife("run")
        .write_stdin(COORDS)
        .assert()
        .success()
        .stdout(LISTING);
    folder
        .parlife("run - --from matrix")
        .write_stdin(MATRIX)
        .assert()
        .success()
        .stdout(ROWS);
}

#[test]
fn flags_override_the_file() {
    let folder = Folder::new();
    assert_eq!(
        folder.text("run coords.txt -g 1e3 --size 20x30 --to summary"),
        "Simulated 1000 cycles on a 20 x 30 grid\n3 cells alive at end\n\
         Total cell deaths: 2002\nTotal cell births: 2000\n"
    );
    assert_eq!(
        folder.text("run matrix.txt --rule B/S8"),
        "00000\n".repeat(5)
    );
    folder.write("edge.txt", "4 1\n1110\n0000\n0000\n0000\n");
    assert_eq!(folder.text("run edge.txt"), "0100\n0100\n0000\n0000\n");
    assert_eq!(
        folder.text("run edge.txt --edges wrap"),
        "0100\n0100\n0000\n0100\n"
    );
}

#[test]
fn a_soup_depends_on_its_seed_and_not_on_the_machine() {
    let folder = Folder::new();
    let soup = |flags: &str| folder.text(&format!("run --soup 0.4 --size 301x199 -g 50 {flags}"));
    let expected = soup("--seed 0");
    assert!(expected.starts_with("Simulated 50 cycles on a 301 x 199 grid\n"));
    assert_eq!(soup("-t 1 --isa portable"), expected);
    assert_eq!(soup("-t 3"), expected);
    assert_ne!(soup("--seed 1"), expected);
}

#[test]
fn convert_sorts_cells_and_keeps_the_job() {
    let folder = Folder::new();
    assert_eq!(
        folder.text("convert coords.txt"),
        "16\n12\n100\n0, 0\n3, 2\n3, 3\n3, 4\n15, 11\n"
    );
    assert_eq!(folder.text("convert matrix.txt"), MATRIX);
    assert!(
        folder
            .text("convert --soup 1 --size 3x2")
            .ends_with("3o$3o!\n")
    );

    folder.output("convert --soup 0.3 --size 70x40 -g 25 --to coords -o job.txt");
    assert_eq!(
        folder.text("run job.txt"),
        folder.text("run --soup 0.3 --size 70x40 -g 25 --to listing")
    );
}

#[test]
fn the_extension_picks_the_format_unless_told() {
    let folder = Folder::new();
    folder.output("run gun.rle -g 20 -o half.rle.gz");
    assert!(
        fs::read(folder.path("half.rle.gz"))
            .unwrap()
            .starts_with(b"\x1f\x8b")
    );
    assert_eq!(
        folder.text("run half.rle.gz -g 40"),
        folder.text("run gun.rle -g 60")
    );

    folder.output("run coords.txt -o out.lif");
    assert!(folder.read("out.lif").starts_with("#Life 1.06"));
    folder.output("run coords.txt -o out.lif --to listing");
    assert_eq!(folder.read("out.lif"), LISTING);
}

#[test]
fn the_report_describes_the_run() {
    let report = report(&mut Folder::new().parlife("run coords.txt -t 2 --isa portable"));
    let expected = json!({
        "width": 16, "height": 12, "edges": "wrap", "rule": "B3/S23", "generations": 100,
        "population": 3, "births": 200, "deaths": 202, "transient": null, "period": null,
        "device": "cpu", "isa": "portable", "threads": 2,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(report.get(key), Some(value), "{key}");
    }
    let seconds = |phase: &str| report["seconds"][phase].as_f64().unwrap();
    assert!(
        seconds("read") + seconds("compute") + seconds("exchange") + seconds("write")
            <= seconds("total")
    );
    let updates = report["cell_updates_per_second"].as_f64().unwrap() * seconds("compute");
    assert_eq!(updates.round(), 16.0 * 12.0 * 100.0);
    assert_eq!(
        (
            &report["ranks"][0]["cells"],
            &report["ranks"][0]["population"]
        ),
        (&json!(192), &json!(3))
    );
}

#[test]
fn the_report_has_null_for_what_is_not_known() {
    let report = report(&mut Folder::new().parlife("run gun.rle -g 30"));
    for key in [
        "width",
        "height",
        "edges",
        "births",
        "deaths",
        "cell_updates_per_second",
    ] {
        assert_eq!(report.get(key), Some(&Value::Null), "{key}");
    }
    assert_eq!(report["population"], 41);
}

#[test]
fn the_hash_follows_the_cells() {
    let folder = Folder::new();
    let hash =
        |generations| report(folder.parlife("run coords.txt -g").arg(generations))["hash"].clone();
    assert_eq!(hash("2"), hash("4"));
    assert_ne!(hash("2"), hash("3"));
}

#[test]
fn the_environment_gives_defaults() {
    let folder = Folder::new();
    let with = |arguments, name, value| report(folder.parlife(arguments).env(name, value));
    assert_eq!(
        with("run coords.txt", "OMP_NUM_THREADS", " 5,2 ")["threads"],
        5
    );
    assert_eq!(
        with("run coords.txt -t 3", "OMP_NUM_THREADS", "many")["threads"],
        3
    );
    assert_eq!(
        with("run coords.txt", "PARLIFE_ISA", "portable")["isa"],
        "portable"
    );
    assert_eq!(
        with("run coords.txt", "PARLIFE_ISA", "")["isa"],
        parlife_core::Isa::best().name()
    );
}

#[test]
fn the_examples_run() {
    let folder = Folder::new();
    for example in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap() {
        let path = example.unwrap().path();
        let is_script = path.extension() == Some("sbatch".as_ref());
        if is_script || path.is_dir() {
            continue;
        }
        assert_ne!(
            report(folder.parlife("run -g 8").arg(&path))["population"],
            0,
            "{path:?}"
        );
    }
}

#[test]
fn help_version_and_completions_go_to_standard_output() {
    let folder = Folder::new();
    assert!(folder.text("run --help").contains("Examples:"));
    assert_eq!(
        folder.text("--version"),
        concat!("parlife ", env!("CARGO_PKG_VERSION"), "\n")
    );
    assert!(folder.text("completions bash").contains("--max-memory"));
}
