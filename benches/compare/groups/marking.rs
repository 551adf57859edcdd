//! Marking a class with `parlife check`.

use crate::probe::{Measurement, Probe};
use crate::row::{Group, Row, SECONDS, seed};

pub(super) const GROUP: Group = Group {
    name: "marking",
    needs: None,
    rows,
};

const OUTPUTS: u64 = 200;

fn rows() -> Vec<Row> {
    vec![class(100), class(1000)]
}

/// Every third output is wrong. Half of those have no known cause, which is the most work: every
/// mistake is tried on them.
fn class(generations: u64) -> Row {
    let names: Vec<_> = (0..OUTPUTS).map(|number| format!("{number}.txt")).collect();
    let line = format!("parlife check job.txt {} --csv marks.csv", names.join(" "));
    let ours = Probe::new(move |runner| {
        let finished = runner.run_to_status(&line, 1)?;
        Ok(Measurement::unchecked(finished.seconds))
    });

    let soup = |seed| format!("--soup 0.37 --seed {seed} --size 1000 -g {generations}");
    let work = format!(
        "Marking {OUTPUTS} listings of 1000×1000, {generations} generations, a third wrong"
    );
    let mut row = Row::new(work, SECONDS, ours).after(format!(
        "parlife convert {} --to coords -o job.txt",
        soup(seed())
    ));
    for (number, name) in (0..).zip(&names) {
        let program = match number % 18 {
            0 | 6 | 12 => soup(seed() + 1 + number),
            3 => "job.txt --edges dead".into(),
            9 => format!("job.txt --rule B3{}/S23", 5 + number % 4),
            15 => format!("job.txt -g {}", generations + 1),
            _ => "job.txt".into(),
        };
        row = row.after(format!("parlife run {program} --to listing -o {name}"));
    }
    row
}
