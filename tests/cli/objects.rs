//! `identify`, `census`, hauls, apgcodes, and soups on the plane.

use serde_json::{Value, json};

use crate::folder::Folder;

#[test]
fn identify_prints_lines_or_a_report() {
    let folder = Folder::new();
    folder.write("ship.rle", "bo2bo$o$o3bo$4o!");
    let lines = "kind          spaceship\n\
                 name          lightweight spaceship\n\
                 population    9\n\
                 period        4\n\
                 displacement  -2, 0\n\
                 speed         c/2 orthogonal\n\
                 apgcode       xq4_6frc\n";
    assert_eq!(folder.text("identify ship.rle --report ship.json"), lines);
    assert_eq!(
        folder.text("identify ship.rle --report -"),
        folder.read("ship.json")
    );
    let report: Value = serde_json::from_str(&folder.read("ship.json")).unwrap();
    assert_eq!(report["kind"], "spaceship");
    assert_eq!(report["displacement"], json!([-2, 0]));

    assert!(
        folder
            .text("identify coords.txt")
            .contains("lifespan      1, ")
    );
    assert!(
        folder
            .text("identify gun.rle -g 500")
            .contains("not stabilised")
    );
    assert!(
        folder
            .refusal("identify gun.rle --report gun.rle")
            .contains("same file")
    );
}

#[test]
fn a_cap_below_the_period_does_not_make_an_object_evolve() {
    let folder = Folder::new();
    for (apgcode, cap) in [("xp15_4r4z4r4", 14), ("xq4_153", 3)] {
        folder.write("object", apgcode);
        let lines = folder.text(&format!("identify object -g {cap}"));
        assert!(lines.contains(apgcode), "{lines}");
    }
}

#[test]
fn census_writes_csv_and_says_what_has_not_stabilised() {
    let folder = Folder::new();
    assert_eq!(
        folder.text("census coords.txt"),
        "apgcode,name,count\nxp2_7,blinker,1\n"
    );

    let gun = folder
        .parlife("census gun.rle -g 600 -o gun.csv")
        .assert()
        .success();
    assert!(
        String::from_utf8_lossy(&gun.get_output().stderr)
            .contains("not stabilised by generation 600")
    );
    assert!(
        folder
            .read("gun.csv")
            .contains("\nzz_UNSTABILISED,not stabilised,")
    );

    for (arguments, cause) in [
        ("census gun.rle -o gun.rle", "the census are the same file"),
        ("census gun.rle --rule B2/S34H", "turned or mirrored"),
        ("census --haul a --rule B03/S23", "B0"),
        ("census --haul a --size 32", "16x16"),
        (
            "census --haul a --seeds 0..1e12 -o missing/haul.csv",
            "missing",
        ),
        ("census --haul a --soup 0.5 --size 9", "cannot be used"),
        ("census --seeds 1..2", "--haul"),
    ] {
        let message = folder.refusal(arguments);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn any_soup_of_a_haul_can_be_had_as_a_pattern() {
    let folder = Folder::new();
    let haul = folder
        .parlife("census --haul root --seeds 0..199")
        .assert()
        .success();
    let csv = String::from_utf8(haul.get_output().stdout.clone()).unwrap();
    assert!(csv.starts_with("apgcode,name,count,first_seed\n"));

    let rarest: Vec<_> = csv.lines().last().unwrap().split(',').collect();
    folder.output(&format!(
        "convert --haul root --seed {} -o soup.rle",
        rarest[3]
    ));
    assert!(
        folder
            .text("census soup.rle")
            .contains(&format!("\n{},", rarest[0]))
    );
}

#[test]
fn apgcodes_are_read_and_written() {
    let folder = Folder::new();
    folder.write("code.txt", "xq4_153\n");
    assert_eq!(folder.text("run code.txt -g 7 --to apgcode"), "xq4_153\n");
    assert!(folder.text("convert code.txt").ends_with("3o$2bo$bo!\n"));
    assert!(
        folder
            .refusal("convert matrix.txt -o it.apgcode")
            .contains("do not come back")
    );
}

#[test]
fn a_soup_with_no_edges_is_on_the_plane() {
    let folder = Folder::new();
    let soup = "--soup 0.4 --size 70x9 --seed 3";
    let cells = folder.text(&format!("convert {soup} --to pairs"));
    assert_eq!(
        folder.text(&format!("convert {soup} --edges none --to pairs")),
        cells
    );
    folder.output(&format!("convert {soup} --to pairs -o soup.txt"));
    assert_eq!(
        folder.text(&format!("run {soup} --edges none -g 300 --to rle")),
        folder.text("run soup.txt -g 300 --to rle")
    );

    // The grid does not tell two such soups apart, so a checkpoint must.
    folder.output("run --soup 0.4 --size 9 --edges none -g 5 --checkpoint saved");
    folder.refusal("run --soup 0.4 --size 10 --edges none -g 5 --checkpoint saved");

    assert!(
        folder
            .text("run coords.txt --edges none")
            .contains("unbounded plane")
    );
    assert!(
        folder
            .refusal("run gun.rle -g 1 --edges none --size 99")
            .contains("no size")
    );
    assert!(
        folder
            .refusal("run --soup 0.5 --size 1e9 --edges none -g 1")
            .contains("memory")
    );
}
