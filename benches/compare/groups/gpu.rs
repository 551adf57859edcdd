//! Soups on the GPU.

use crate::peers::fast_game_of_life;
use crate::probe::{population, update_rate, wall_time_and};
use crate::row::{Group, Row, SECONDS, Unit, soup};

pub(super) const GROUP: Group = Group {
    name: "gpu",
    needs: Some("parlife run --soup 0.5 --size 8 -g 0 --device gpu"),
    rows,
};

const TERA_UPDATES: Unit = Unit::rate("T/s", 1e12);

/// A soup's width and height, and the generations to run.
type Size = (u64, u64, u64);

const LARGE: Size = (65536, 65536, 2400);
const ODD: Size = (66001, 64997, 2400);

fn rows() -> Vec<Row> {
    vec![
        against_peer(LARGE, "", "--to none"),
        against_peer(LARGE, ", counting births", "--to summary"),
        against_peer(ODD, "", "--to none"),
        against_peer(ODD, ", counting births", "--to summary"),
        against_peer(ODD, ", dead border", "--edges dead --to none"),
        // On an H100, these two are on either side of the change from strips to tiles.
        against_peer((24000, 24000, 10_000), "", "--to none"),
        against_peer((22000, 22000, 10_000), "", "--to none"),
        against_peer((16384, 16384, 10_000), "", "--to none"),
        against_peer((4096, 4096, 10_000), "", "--to none"),
        two_ranks(job(LARGE, "--to none")),
        Row::new(
            "65536×65536 soup on the GPU, B3568/S12467",
            TERA_UPDATES,
            update_rate(job(LARGE, "--to none --rule B3568/S12467")),
        ),
        Row::new(
            "65536×65536 soup on the GPU, 10,000 generations, whole process",
            SECONDS,
            wall_time_and(population, job((65536, 65536, 10_000), "")),
        ),
    ]
}

fn against_peer(size: Size, setting: &str, options: &str) -> Row {
    let (width, height, generations) = size;
    let work = format!("{width}×{height} soup on the GPU{setting}");
    let theirs = fast_game_of_life::update_rate(width, height, generations);
    Row::new(work, TERA_UPDATES, update_rate(job(size, options)))
        .against("fast-game-of-life", theirs)
}

fn two_ranks(job: String) -> Row {
    let ours = update_rate(format!("mpirun -n 2 {job}"));
    Row::new("65536×65536 soup on the GPU, two ranks", TERA_UPDATES, ours)
        .relative_to("one rank", update_rate(job))
}

fn job((width, height, generations): Size, options: &str) -> String {
    let soup = soup(width, height);
    format!("parlife run {soup} -g {generations} --device gpu {options}")
}
