//! Measuring one row of the table.

use anyhow::{Context, Result, ensure};

/// How often each side of a row runs. The sides take turns, so that both see the same noise.
const ROUNDS: usize = 7;

/// One run of one program.
pub(crate) struct Sample {
    pub(crate) value: f64,
    /// What it computed, if the other side of the row computes the same.
    pub(crate) result: Option<String>,
}

/// Gives `None` if its program is not installed.
pub(crate) type Probe = Box<dyn Fn() -> Result<Option<Sample>>>;

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    /// More is better. The value is divided by the number before it is shown with the name.
    Rate(f64, &'static str),
    /// Less is better.
    Cost(f64, &'static str),
}

pub(crate) struct Row {
    pub(crate) work: String,
    pub(crate) unit: Unit,
    pub(crate) ours: Probe,
    pub(crate) against: Option<(&'static str, Probe)>,
}

pub(crate) fn print_header() {
    println!("| Work | parlife | Against | Its figure | Ratio |\n|---|--:|---|--:|--:|");
}

impl Row {
    pub(crate) fn new(work: impl Into<String>, unit: Unit, ours: Probe) -> Self {
        Self {
            work: work.into(),
            unit,
            ours,
            against: None,
        }
    }

    pub(crate) fn against(self, name: &'static str, theirs: Probe) -> Self {
        Self {
            against: Some((name, theirs)),
            ..self
        }
    }

    pub(crate) fn measure_and_print(&self) -> Result<()> {
        let (ours, theirs) = self.medians().with_context(|| self.work.clone())?;
        let (Unit::Rate(scale, unit) | Unit::Cost(scale, unit)) = self.unit;
        let show = |value: Option<f64>| {
            value.map_or("not installed".into(), |value| {
                format!("{} {unit}", round(value / scale))
            })
        };
        let ratio = ours
            .zip(theirs)
            .map_or(String::new(), |(ours, theirs)| match self.unit {
                Unit::Rate(..) => format!("{}×", round(ours / theirs)),
                Unit::Cost(..) => format!("{}×", round(theirs / ours)),
            });
        let (name, figure) = self
            .against
            .as_ref()
            .map_or(("", String::new()), |(name, _)| (name, show(theirs)));
        println!(
            "| {} | {} | {name} | {figure} | {ratio} |",
            self.work,
            show(ours)
        );
        Ok(())
    }

    fn medians(&self) -> Result<(Option<f64>, Option<f64>)> {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            let one = (self.ours)()?;
            let other = self
                .against
                .as_ref()
                .map_or(Ok(None), |(_, probe)| probe())?;
            if let (
                Some(Sample {
                    result: Some(one), ..
                }),
                Some(Sample {
                    result: Some(other),
                    ..
                }),
            ) = (&one, &other)
            {
                ensure!(
                    one == other,
                    "the results differ: {one:.60} against {other:.60}"
                );
            }
            ours.extend(one.map(|sample| sample.value));
            theirs.extend(other.map(|sample| sample.value));
        }
        Ok((median(ours), median(theirs)))
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// To three significant digits, or to a whole number.
fn round(value: f64) -> String {
    format!(
        "{value:.*}",
        (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize
    )
}
