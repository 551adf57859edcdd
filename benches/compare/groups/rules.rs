//! Rules other than Life, on one thread.

use parlife_core::Soup;

use crate::peers::golly;
use crate::probe::{compute_time, population, update_rate, wall_time_and};
use crate::row::{GIGA_UPDATES, Group, MILLISECONDS, Row, seed, soup};

pub(super) const GROUP: Group = Group {
    name: "rules",
    needs: None,
    rows,
};

const SIDE: u64 = 4096;
const GENERATIONS: u64 = 240;

/// Files in Golly's folder of isotropic patterns, and the powers of two to advance them by.
const PATTERNS: [(&str, u32); 6] = [
    ("Sierpinski-builder.rle", 40),
    ("horiship-guns.rle", 40),
    ("infinite-binary-ruler-generator.rle", 30),
    ("limited-spacefiller.rle", 30),
    ("pondpuffer-spaceship.rle", 20),
    ("rr14gun.rle", 30),
];

fn rows() -> Vec<Row> {
    let mut rows = vec![against_quicklife("a random isotropic rule", &random_rule())];
    for rule in ["B3/S2-i34q", "B2n3/S23-q", "B2/S34H"] {
        rows.push(against_quicklife(rule, rule));
    }
    rows.extend(["B36/S23", "B3678/S34678", "B3568/S12467"].map(relative_to_life));
    rows.extend(PATTERNS.into_iter().filter_map(against_hashlife));
    rows
}

/// Half of the transitions with 1 to 7 neighbours.
fn random_rule() -> String {
    let letters = ["ce", "aceikn", "aceijknqry", "aceijknqrtwyz"];
    let coins = Soup::new(0.5, seed()).expect("a half is a density");
    let [birth, survival] = [0, 8].map(|first_row| {
        let mut half = String::new();
        for count in 1..8 {
            for (letter, x) in letters[count.min(8 - count) - 1].chars().zip(0..) {
                if coins.is_alive(x, first_row + count as u64) {
                    half += &format!("{count}{letter}");
                }
            }
        }
        half
    });
    format!("B{birth}/S{survival}")
}

/// The soup is on the plane, where QuickLife is fastest. Neither side's time includes reading it.
fn against_quicklife(name: &str, rule: &str) -> Row {
    let ours = format!("parlife run soup.rle -g {GENERATIONS} -t 1 --to none");
    let work = format!("{SIDE}×{SIDE} soup, {GENERATIONS} generations, {name}");
    let theirs = golly::advance_after_reading("QuickLife", "soup.rle", GENERATIONS);
    let soup = soup(SIDE, SIDE);
    Row::new(work, MILLISECONDS, compute_time(ours))
        .against("bgolly QuickLife", theirs)
        .after(format!(
            "parlife convert {soup} --edges none --rule {rule} -o soup.rle"
        ))
}

fn relative_to_life(rule: &str) -> Row {
    let job = format!(
        "parlife run {} -g {GENERATIONS} -t 1 --to none",
        soup(SIDE, SIDE)
    );
    let ours = update_rate(format!("{job} --rule {rule}"));
    Row::new(format!("{SIDE}×{SIDE} soup, {rule}"), GIGA_UPDATES, ours)
        .relative_to("Life", update_rate(job).unchecked())
}

fn against_hashlife((file, power): (&str, u32)) -> Option<Row> {
    let original = golly::pattern(&format!("Non-Totalistic/{file}"))?;
    let work = format!("`{file}`, 2^{power} generations");
    let job = format!("parlife run {file} -g 2^{power} -t 1 --engine hashlife --to summary");
    let row = Row::new(work, MILLISECONDS, wall_time_and(population, job))
        .against(
            "bgolly HashLife",
            golly::advance("HashLife", file, 1 << power),
        )
        .with_copy(file, original);
    Some(row)
}
