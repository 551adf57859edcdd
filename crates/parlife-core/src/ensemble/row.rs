//! An outcome as a line of CSV.

use std::io::{self, Write};

use parlife_model::Cycle;

use super::outcome::{Conditions, Fate, Outcome};

pub(super) const HEADER: &str =
    "rule,width,height,density,seed,settled,transient,period,population\n";

pub(super) fn write(out: &mut dyn Write, outcomes: &[Outcome]) -> io::Result<()> {
    for alike in outcomes.chunk_by(|one, next| one.conditions == next.conditions) {
        let Conditions {
            rule,
            size: (width, height),
            density,
        } = alike[0].conditions;
        let conditions = format!("{rule},{width},{height},{density}");
        for Outcome { seed, fate, .. } in alike {
            let population = fate.population;
            match fate.cycle {
                Some(Cycle { transient, period }) => writeln!(
                    out,
                    "{conditions},{seed},true,{transient},{period},{population}"
                )?,
                None => writeln!(out, "{conditions},{seed},false,,,{population}")?,
            }
        }
    }
    Ok(())
}

/// The outcome in `line`, if it is exactly what [`write()`] gives for a run of this soup.
pub(super) fn read(line: &[u8], conditions: Conditions, seed: u64) -> Option<Outcome> {
    let mut last_fields = str::from_utf8(line).ok()?.trim_end().rsplit(',');
    let population = last_fields.next()?.parse().ok()?;
    // These two are empty if the run did not settle.
    let period = last_fields.next()?.parse().ok();
    let transient = last_fields.next()?.parse().ok();
    let cycle = transient
        .zip(period)
        .map(|(transient, period)| Cycle { transient, period });
    let outcome = Outcome {
        conditions,
        seed,
        fate: Fate { cycle, population },
    };
    let mut expected = Vec::with_capacity(line.len());
    write(&mut expected, &[outcome]).ok()?;
    (expected == line).then_some(outcome)
}
