//! What one pattern is.

use std::fmt;

use num_integer::Integer;
use serde::{Deserialize, Serialize};

use crate::names::name;
use crate::track::Motion;

/// The kinds of pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// No cell is alive.
    Empty,
    /// It never changes.
    StillLife,
    /// It comes back in the same place.
    Oscillator,
    /// It comes back in another place.
    Spaceship,
    /// It was not seen to come back.
    Evolving,
}

impl Kind {
    /// The name in reports, such as `still_life`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::StillLife => "still_life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Evolving => "evolving",
        }
    }
}

/// What a pattern is. It displays as a few lines for people, and serialises as a report.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// Its kind.
    pub kind: Kind,
    /// The least period, unless it is evolving.
    pub period: Option<u64>,
    /// How far right and down it moves in a period, unless it is evolving.
    pub displacement: Option<(i64, i64)>,
    /// A spaceship's speed, such as `c/4 diagonal`.
    pub speed: Option<String>,
    /// Its apgcode, if it is periodic on the plane and the rule is isotropic.
    pub apgcode: Option<String>,
    /// Its usual name, if it is a common object.
    pub name: Option<String>,
    /// The live cells.
    pub population: u64,
    /// If it is evolving, the generation from which only still lifes, oscillators and escaping ships
    /// remain. It is `None` if that had not happened by the cap.
    pub lifespan: Option<u64>,
    /// The live cells at the end of the lifespan.
    pub final_population: Option<u64>,
}

impl Identity {
    /// A pattern that is not periodic. `end` is its lifespan and its population then, if those are known.
    pub fn evolving(population: u64, end: Option<(u64, u64)>) -> Self {
        let (lifespan, final_population) = end.unzip();
        Self {
            kind: Kind::Evolving,
            period: None,
            displacement: None,
            speed: None,
            apgcode: None,
            name: None,
            population,
            lifespan,
            final_population,
        }
    }

    /// A pattern that comes back in its place only thanks to the edges of its grid.
    pub fn periodic_on_grid(population: u64, period: u64) -> Self {
        Self::periodic(
            population,
            Motion {
                period,
                ..Motion::STILL
            },
            None,
        )
    }

    pub(crate) fn periodic(population: u64, motion: Motion, apgcode: Option<String>) -> Self {
        let kind = match motion {
            _ if population == 0 => Kind::Empty,
            Motion::STILL => Kind::StillLife,
            _ if motion.is_stationary() => Kind::Oscillator,
            _ => Kind::Spaceship,
        };
        Self {
            kind,
            period: Some(motion.period),
            displacement: Some((motion.displacement.x, motion.displacement.y)),
            speed: (kind == Kind::Spaceship).then(|| speed(motion)),
            name: apgcode.as_deref().and_then(name).map(String::from),
            apgcode,
            ..Self::evolving(population, None)
        }
    }
}

/// A spaceship's speed in lowest terms, as people write it.
fn speed(motion: Motion) -> String {
    let (across, down) = (
        motion.displacement.x.unsigned_abs(),
        motion.displacement.y.unsigned_abs(),
    );
    let divisor = motion.period.gcd(&across).gcd(&down);
    let (major, minor) = (across.max(down) / divisor, across.min(down) / divisor);
    let (cells, direction) = match minor {
        0 => (major.to_string(), "orthogonal"),
        _ if minor == major => (major.to_string(), "diagonal"),
        _ => (format!("({major},{minor})"), "oblique"),
    };
    let cells = if cells == "1" { "" } else { &cells };
    match motion.period / divisor {
        1 => format!("{cells}c {direction}"),
        generations => format!("{cells}c/{generations} {direction}"),
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |label: &str, value: Option<String>| match value {
            Some(value) => writeln!(f, "{label:<14}{value}"),
            None => Ok(()),
        };
        let moves = self.kind == Kind::Spaceship;
        let period = self
            .period
            .filter(|_| moves || self.kind == Kind::Oscillator);
        let displacement = self.displacement.filter(|_| moves);
        let lifespan = match self.lifespan.zip(self.final_population) {
            Some((lifespan, cells)) => {
                Some(format!("{lifespan}, with a final population of {cells}"))
            }
            None if self.kind == Kind::Evolving => Some("not stabilised by the cap".into()),
            None => None,
        };
        line("kind", Some(self.kind.name().replace('_', " ")))?;
        line("name", self.name.clone())?;
        line("population", Some(self.population.to_string()))?;
        line("period", period.map(|period| period.to_string()))?;
        line(
            "displacement",
            displacement.map(|(x, y)| format!("{x}, {y}")),
        )?;
        line("speed", self.speed.clone())?;
        line("apgcode", self.apgcode.clone())?;
        line("lifespan", lifespan)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Cell;

    #[test]
    fn speeds_are_in_lowest_terms() {
        for (x, y, period, expected) in [
            (-1, 1, 4, "c/4 diagonal"),
            (0, -2, 4, "c/2 orthogonal"),
            (2, 0, 5, "2c/5 orthogonal"),
            (1, 0, 1, "c orthogonal"),
            (-2, 4, 12, "(2,1)c/6 oblique"),
        ] {
            let displacement = Cell::new(x, y);
            assert_eq!(
                speed(Motion {
                    period,
                    displacement
                }),
                expected
            );
        }
    }
}
