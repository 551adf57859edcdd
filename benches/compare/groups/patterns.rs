//! Patterns from Golly's collection, on the plane and on one thread, as whole processes.

use crate::peers::golly;
use crate::probe::{population, wall_time_and};
use crate::row::{Group, MILLISECONDS, Row};

pub(super) const GROUP: Group = Group {
    name: "patterns",
    needs: None,
    rows,
};

/// The folder, the file, and the generations to run.
const PATTERNS: [(&str, &str, u64); 12] = [
    ("Methuselahs", "acorn.lif", 100_000),
    ("Methuselahs", "lidka-predecessor.rle", 60_000),
    ("Methuselahs", "ark1.rle", 60_000),
    ("Guns", "period-52-glider-gun.rle", 30_000),
    ("Guns", "Cordership-gun-p784.rle", 20_000),
    ("Guns", "golly-ticker.rle", 10_000),
    ("Breeders", "breeder.lif", 6_000),
    ("Breeders", "spacefiller.rle", 6_000),
    ("Puffers", "puffer-train.rle", 20_000),
    ("Signal-Circuitry", "Turing-Machine-3-state.rle", 10_000),
    ("Signal-Circuitry", "Unit-Life-Cell-512x512.rle", 50_000),
    ("Miscellaneous", "twinprimes.rle", 10_000),
];

fn rows() -> Vec<Row> {
    PATTERNS.into_iter().filter_map(row).collect()
}

fn row((folder, file, generations): (&str, &str, u64)) -> Option<Row> {
    let original = golly::pattern(&format!("Life/{folder}/{file}"))?;
    let work = format!("`{file}`, {generations} generations");
    let job = format!("parlife run {file} -g {generations} -t 1 --to summary");
    let ours = |engine| wall_time_and(population, format!("{job} --engine {engine}"));
    let theirs = |algorithm| golly::advance(algorithm, file, generations);
    let row = Row::new(work, MILLISECONDS, wall_time_and(population, &job))
        .against("bgolly QuickLife", theirs("QuickLife"))
        .against("bgolly HashLife", theirs("HashLife"))
        .relative_to("`--engine tiles`", ours("tiles"))
        .relative_to("`--engine hashlife`", ours("hashlife"))
        .with_copy(file, original);
    Some(row)
}
