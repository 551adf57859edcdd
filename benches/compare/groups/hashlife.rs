//! Patterns with order in them, over many generations, as whole processes.

use std::env;
use std::path::PathBuf;

use crate::peers::{gol_engines, golly, lifelib};
use crate::probe::{Probe, population, wall_time_and};
use crate::row::{Group, MILLISECONDS, Row, seed};

pub(super) const GROUP: Group = Group {
    name: "hashlife",
    needs: None,
    rows,
};

/// Each macrocell file, and the power of two of its generations.
const PATTERNS: [(&str, u32); 13] = [
    ("pi", 26),
    ("gemini", 14),
    ("caterpillar", 6),
    ("centipede", 10),
    ("waterbear", 12),
    ("0hd-demonoid-gun", 20),
    ("mersenne-44497", 28),
    ("hexadecimal", 18),
    ("metapixel-parity64", 22),
    ("metacatacryst", 30),
    ("jagged", 22),
    ("unlimited-novelty", 18),
    ("metapixel-galaxy", 20),
];

fn rows() -> Vec<Row> {
    let mut rows: Vec<Row> = PATTERNS.into_iter().filter_map(pattern).collect();
    rows.extend([soup(), gun(), glider()]);
    rows
}

/// A file from the folder that `HASHLIFE_PATTERNS` names, or else from Golly's.
fn find(file: &str) -> Option<PathBuf> {
    let named = env::var_os("HASHLIFE_PATTERNS").map(|folder| PathBuf::from(folder).join(file));
    let named = named.and_then(|path| path.canonicalize().ok());
    named.or_else(|| golly::pattern(&format!("HashLife/{file}")))
}

fn pattern((name, power): (&str, u32)) -> Option<Row> {
    let row = against_all(format!("`{name}`, 2^{power} generations"), power);
    if let Some(plain) = find(&format!("{name}.mc")) {
        return Some(row.with_copy("start.mc", plain));
    }
    // Not every peer can decompress.
    let compressed = find(&format!("{name}.mc.gz"))?;
    Some(
        row.with_copy("start.mc.gz", compressed)
            .after("gzip -d start.mc.gz"),
    )
}

fn soup() -> Row {
    let soup = format!("--soup 0.37 --seed {} --size 1024 --edges none", seed());
    against_all("1024×1024 soup on the plane, 2^20 generations".into(), 20)
        .after(format!("parlife convert {soup} -o start.mc"))
}

fn against_all(work: String, power: u32) -> Row {
    let generations = 1 << power;
    let ours = |options| run(&format!("start.mc -g {generations} {options}"));
    Row::new(work, MILLISECONDS, ours("-t 1"))
        .against(
            "bgolly HashLife",
            golly::advance("HashLife", "start.mc", generations),
        )
        .against("lifelib", lifelib::hashlife("start.mc", generations))
        .against("gol_engines", gol_engines::update("start.mc", power))
        .relative_to("two threads", ours("-t 2"))
        .relative_to("`--engine hashlife`", ours("-t 1 --engine hashlife"))
}

fn gun() -> Row {
    let gun = include_str!("../../../examples/gosper-gun.rle");
    let ours = run("gun.rle -g 1e18");
    Row::new("Gosper gun, 10¹⁸ generations", MILLISECONDS, ours).with_file("gun.rle", gun)
}

fn glider() -> Row {
    let job = "1000000000001\n1000000000001\n1000000000000000\n1, 0\n2, 1\n0, 2\n1, 2\n2, 2\n";
    let work = "Glider on a torus of side 10¹² + 1, 10¹⁵ generations";
    Row::new(work, MILLISECONDS, run("job.txt")).with_file("job.txt", job)
}

fn run(arguments: &str) -> Probe {
    wall_time_and(population, format!("parlife run {arguments} --to summary"))
}
