//! Counting objects: in a haul of small soups, and in the ash of a large one.

use crate::peers::apgluxe;
use crate::probe::{Measurement, Probe, wall_time};
use crate::row::{Group, Row, SECONDS, Unit, seed, soup};

pub(super) const GROUP: Group = Group {
    name: "census",
    needs: None,
    rows,
};

const SOUPS: u64 = 30_000;
const SOUPS_A_SECOND: Unit = Unit::rate("soups/s", 1.0);

fn rows() -> Vec<Row> {
    vec![
        Row::new("Haul of 16×16 soups, one thread", SOUPS_A_SECOND, haul(1))
            .against("apgluxe", apgluxe::haul(seed(), SOUPS)),
        Row::new("Haul of 16×16 soups, two threads", SOUPS_A_SECOND, haul(2))
            .relative_to("one thread", haul(1)),
        settled_torus(16384),
    ]
}

/// The soups a second of the whole process. The answer is the census.
fn haul(threads: u64) -> Probe {
    let line = format!(
        "parlife census --haul {} --seeds 0..{} -t {threads}",
        seed(),
        SOUPS - 1
    );
    Probe::new(move |runner| {
        let finished = runner.run(&line)?;
        Ok(Measurement {
            figure: SOUPS as f64 / finished.seconds,
            answer: Some(finished.output),
        })
    })
}

fn settled_torus(side: u64) -> Row {
    let settle = format!("parlife run {} -g 1e9 --until-settled", soup(side, side));
    let work = format!("Census of a settled {side}×{side} torus");
    Row::new(work, SECONDS, wall_time("parlife census ash.pbm"))
        .after(format!("{settle} -o ash.pbm"))
        .relative_to("settling it", wall_time(format!("{settle} --to none")))
}
