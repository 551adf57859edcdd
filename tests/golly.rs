//! Random soups and rules against `bgolly`, an independent simulator.
//!
//! parlife writes the start as RLE, and reads `bgolly`'s result as macrocell, which keeps the
//! position. So the two must also agree on where a file puts its cells. Golly's own HashLife
//! patterns go both ways as macrocell.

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

/// Runs a soup in both programs, and holds the cells and the rule's canonical spelling to Golly's.
fn compare_soup(spelling: &str, suffix: &str, seed: u64, size: (u16, u16), generations: u16) {
    let folder = tempfile::tempdir().unwrap();
    let parlife = |arguments: &str| output(env!("CARGO_BIN_EXE_parlife"), arguments, folder.path());
    let (width, height) = size;
    let soup = parlife(&format!(
        "convert --soup 0.4 --seed {seed} --size {width}x{height}"
    ));
    let start = soup.replace(
        &format!("B3/S23:T{width},{height}"),
        &format!("{spelling}{suffix}"),
    );
    fs::write(folder.path().join("start.rle"), start).unwrap();
    // Only HashLife writes macrocell, and it lacks B0. Those rules are held to the population alone.
    let rule: Rule = spelling.parse().unwrap();
    let keeps_cells = !rule.fills_empty_space();
    let saving = if keeps_cells { " -h -o end.mc" } else { "" };
    let log = output(
        "bgolly",
        &format!("-m {generations}{saving} start.rle"),
        folder.path(),
    );

    let case = format!("seed {seed}, {spelling}{suffix}, {generations} generations");
    let ours = parlife(&format!("run start.rle -g {generations}"));
    assert!(ours.contains(&format!("rule = {rule}{suffix}\n")), "{case}");
    if keeps_cells {
        let theirs = fs::read_to_string(folder.path().join("end.mc")).unwrap();
        assert!(theirs.contains(&format!("#R {rule}{suffix}\n")), "{case}");
        assert!(ours == parlife("convert end.mc"), "{case}");
        return;
    }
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

/// Runs soups on the grid that `suffix` makes of a width and a height, under the rules that
/// `rule` makes of random birth and survival masks.
fn compare(suffix: fn(u16, u16) -> String, rule: fn(u16, u16) -> Rule) {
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
        let rule = rule(draw(2), draw(3)).to_string();
        let generations = 2 + draw(4) % 20 * 2;
        let suffix = suffix(width, height);
        compare_soup(&rule, &suffix, seed, (width, height), generations);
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

/// The 51 ways in which neighbours can lie, such as `2a`.
fn arrangements() -> Vec<String> {
    let letters = ["", "ce", "ceaikn", "ceaiknjqry", "ceaiknjqrytwz"];
    let mut all = vec!["0".to_string(), "8".to_string()];
    for count in 1..8usize {
        let letters = letters[count.min(8 - count)].chars();
        all.extend(letters.map(|letter| format!("{count}{letter}")));
    }
    all
}

/// The soup is large enough to have each arrangement around both a live and a dead cell.
#[test]
#[ignore = "needs bgolly"]
fn each_isotropic_transition_alone() {
    assert_eq!(arrangements().len(), 51);
    for arrangement in arrangements() {
        // Golly shows the true cells under B0 only in even generations.
        let generations = if arrangement == "0" { 2 } else { 1 };
        let birth = format!("B{arrangement}/S");
        compare_soup(&birth, ":T200,200", 1, (200, 200), generations);
        compare_soup(&format!("B/S{arrangement}"), "", 1, (200, 200), 1);
    }
}

#[test]
#[ignore = "needs bgolly"]
fn random_rules_in_every_notation() {
    for seed in 0..8 {
        let coins = Soup::new(0.5, seed).unwrap();
        let some_of = |items: &[String], row: u64| -> String {
            let numbered = items.iter().zip(0..);
            let chosen = numbered.filter(|&(_, index)| coins.is_alive(index, row));
            chosen.map(|(item, _)| item.as_str()).collect()
        };
        let counts = |terms: &[String], suffix: &str| {
            format!("b{}s{}{suffix}", some_of(&terms[1..], 0), some_of(terms, 1))
        };
        let digits = |most: u32| Vec::from_iter((0..=most).map(|count| count.to_string()));
        // A first `A` leaves out B0. Of the last character, only two bits belong to the table.
        let map = |length: u64| -> String {
            let character = |index| {
                let bits = (0..6).map(|bit| usize::from(coins.is_alive(index, 2 + bit)) << bit);
                let alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
                char::from(alphabet[bits.sum::<usize>()])
            };
            let last = ['A', 'Q', 'g', 'w'][seed as usize % 4];
            format!(
                "MAPA{}{last}",
                String::from_iter((2..length).map(character))
            )
        };
        let suffix = ["", ":T90,70", ":P90,70"][seed as usize % 3];
        for spelling in [
            counts(&arrangements(), ""),
            counts(&digits(6), "h"),
            counts(&digits(4), "v"),
            map(86),
            map(22),
            map(6),
        ] {
            compare_soup(&spelling, suffix, seed, (90, 70), 30);
        }
    }
}

/// Golly advances each pattern as parlife wrote it, and parlife as Golly ships it.
#[test]
#[ignore = "needs bgolly and its patterns"]
fn hashlife_patterns() {
    let folder = tempfile::tempdir().unwrap();
    let parlife = |arguments: &str| output(env!("CARGO_BIN_EXE_parlife"), arguments, folder.path());
    for (name, power) in [
        ("metacatacryst.mc", 22),
        ("metapixel-galaxy.mc.gz", 12),
        ("ruler.mc", 20),
        ("wedge-grow.mc", 24),
        ("triple-Snark-wick-extruder.rle.gz", 10),
    ] {
        let original = format!("/usr/share/golly/Patterns/HashLife/{name}");
        parlife(&format!("convert {original} -o start.mc"));
        let generations = 1u64 << power;
        let golly = format!("-h -q -q -i {generations} -m {generations} -o end.mc start.mc");
        output("bgolly", &golly, folder.path());
        let ours = parlife(&format!("run {original} -g {generations} --to mc"));
        assert!(ours == parlife("convert end.mc --to mc"), "{name}");
    }
}
