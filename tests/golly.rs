//! Random soups and rules against `bgolly`, an independent simulator.
//!
//! parlife writes the start as RLE, and reads `bgolly`'s result as macrocell, which keeps the
//! position. So the two must also agree on where a file puts its cells.

use std::fs;
use std::path::Path;
use std::process::Command;

use parlife_core::{Rule, Soup};

/// The standard output of a command that succeeds. The arguments are split at spaces.
fn output(program: &str, arguments: &str, folder: &Path) -> String {
    let output = Command::new(program)
        .args(arguments.split(' '))
        .current_dir(folder)
        .output()
        .expect(program);
    assert!(
        output.status.success(),
        "{program} {arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// Runs soups on the grid that `suffix` makes of a width and a height, under the rules that
/// `rule` makes of random birth and survival masks.
fn compare(suffix: fn(u16, u16) -> String, rule: fn(u16, u16) -> Rule) {
    let folder = tempfile::tempdir().unwrap();
    let parlife = |arguments: &str| output(env!("CARGO_BIN_EXE_parlife"), arguments, folder.path());
    for seed in 0..16 {
        let coins = Soup::new(0.5, seed).unwrap();
        // Sixteen random bits.
        let draw = |row| {
            (0..16)
                .map(|bit| u16::from(coins.is_alive(bit, row)) << bit)
                .sum::<u16>()
        };
        let largest = [8, 70, 600][seed as usize % 3];
        let width = 1 + draw(0) % largest;
        let height = 1 + draw(1) % largest;
        let rule = rule(draw(2), draw(3));
        let generations = 2 + draw(4) % 20 * 2;
        let rule_and_grid = format!("{rule}{}", suffix(width, height));

        let soup = parlife(&format!(
            "convert --soup 0.4 --seed {seed} --size {width}x{height}"
        ));
        let start = soup.replace(&format!("B3/S23:T{width},{height}"), &rule_and_grid);
        fs::write(folder.path().join("start.rle"), start).unwrap();
        // Only HashLife writes macrocell, and it lacks B0. Those rules are held to the population alone.
        let keeps_cells = !rule.fills_empty_space();
        let saving = if keeps_cells { " -h -o end.mc" } else { "" };
        let log = output(
            "bgolly",
            &format!("-m {generations}{saving} start.rle"),
            folder.path(),
        );

        let case = format!("seed {seed}, {rule_and_grid}, {generations} generations");
        let ours = parlife(&format!("run start.rle -g {generations}"));
        assert!(
            ours.contains(&format!("rule = {rule_and_grid}\n")),
            "{case}"
        );
        assert!(!keeps_cells || ours == parlife("convert end.mc"), "{case}");
        let summary = parlife(&format!("run start.rle -g {generations} --to summary"));
        let population = summary
            .lines()
            .nth(1)
            .and_then(|line| line.split(' ').next())
            .unwrap();
        let log = log.replace(',', "");
        assert!(
            log.lines()
                .any(|line| line == format!("{generations}: {population}")),
            "{case}: {log}"
        );
    }
}

/// Life, or any rule without B0.
fn usual_rule(birth: u16, survival: u16) -> Rule {
    if birth >> 14 == 0 {
        Rule::LIFE
    } else {
        Rule::from_masks(birth & !1, survival)
    }
}

#[test]
#[ignore = "needs bgolly"]
fn torus() {
    compare(|width, height| format!(":T{width},{height}"), usual_rule);
}

#[test]
#[ignore = "needs bgolly"]
fn bounded_plane() {
    compare(|width, height| format!(":P{width},{height}"), usual_rule);
}

#[test]
#[ignore = "needs bgolly"]
fn unbounded_plane() {
    compare(|_, _| String::new(), usual_rule);
}

#[test]
#[ignore = "needs bgolly"]
fn tubes_and_strips() {
    compare(|width, _| format!(":T{width},0"), usual_rule);
    compare(|_, height| format!(":P0,{height}"), usual_rule);
}

/// Golly emulates B0. Without S8 it shows the true cells in even generations, as these all are.
#[test]
#[ignore = "needs bgolly"]
fn births_from_nothing_on_a_torus() {
    let rule = |birth, survival| Rule::from_masks(birth | 1, survival & 0xFF);
    compare(|width, height| format!(":T{width},{height}"), rule);
}
