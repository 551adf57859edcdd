//! Reading and writing a rule in any notation, and naming the families that only look like ours.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::counts::{self, Fault};
use super::definition::{Notation, Rule};
use super::map;
use super::names::NAMES;
use crate::{Error, ErrorKind, Result, quote};

/// The endings that add states to a rule only to mark cells, and how many states there then are.
const MARKED: [(&str, u32); 2] = [("history", 7), ("super", 26)];

impl Rule {
    /// How many states the cells have in a file whose rule is spelt so: 7 for `…History`, 26 for
    /// `…Super`, and otherwise 2. Such a spelling is read as the rule before that ending.
    pub fn states_in(spelling: &str) -> u32 {
        without_marks(spelling).map_or(2, |(_, states)| states)
    }
}

fn without_marks(spelling: &str) -> Option<(&str, u32)> {
    let spelling = spelling.trim_end();
    MARKED.into_iter().find_map(|(ending, states)| {
        let (base, rest) = spelling.split_at_checked(spelling.len().checked_sub(ending.len())?)?;
        rest.eq_ignore_ascii_case(ending).then_some((base, states))
    })
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let compact = text.replace(char::is_whitespace, "");
        let outcome = match (read(&compact), without_marks(&compact)) {
            (Err(_), Some((base, _))) => read(base),
            (outcome, _) => outcome,
        };
        outcome.map_err(|fault| refusal(text.trim(), &compact.to_lowercase(), fault))
    }
}

/// Reads a rule that has no spaces.
fn read(text: &str) -> Result<Rule, Fault> {
    if let Some((prefix, digits)) = text.split_at_checked(map::PREFIX.len())
        && prefix.eq_ignore_ascii_case(map::PREFIX)
    {
        let (table, neighbours) = map::read(digits).map_err(Fault::Invalid)?;
        let notation = Notation::Map(neighbours);
        return Ok(Rule { table, notation });
    }
    let text = text.to_lowercase();
    let name = text.replace(['-', '_', '&', '\'', '\u{2019}'], "");
    let named = NAMES
        .iter()
        .find(|(names, _)| names.contains(&name.as_str()));
    let (table, neighbours) = counts::read(named.map_or(&text, |(_, counts)| counts))?;
    let notation = Notation::Counts(neighbours);
    Ok(Rule { table, notation })
}

fn refusal(text: &str, compact: &str, fault: Fault) -> Error {
    const EXPECTED: &str =
        "expected birth and survival counts such as B3/S23, or a name such as HighLife";
    let is_name = compact.contains(|c: char| c.is_alphabetic() && !"bs".contains(c))
        && !compact.contains('/');
    let cause = match fault {
        _ if compact.contains(':') => {
            Some("a grid is given by its size and edges, not with the rule".into())
        }
        Fault::Invalid(cause) => Some(cause),
        Fault::OtherNotation => {
            other_family(compact).map(|family| format!("parlife has no {family} rules"))
        }
    };
    let text = quote(text);
    Error::new(
        ErrorKind::UnsupportedRule,
        match cause {
            Some(cause) => format!("unsupported rule {text}: {cause}"),
            None if is_name => {
                format!("unknown rule {text}: parlife knows no such name, and reads no rule tables")
            }
            None => format!("unsupported rule {text}: {EXPECTED}"),
        },
    )
}

/// The family of a rule that is not one of ours, if it is known.
fn other_family(text: &str) -> Option<&'static str> {
    let numbered = |letter| {
        text.strip_prefix(letter)
            .is_some_and(|rest| rest.starts_with(char::is_numeric))
    };
    let is_counts = |text: &str| text.contains(char::is_numeric) && counts::read(text).is_ok();
    let family = match () {
        _ if numbered('r') || text.matches(',').count() == 4 => "Larger than Life",
        _ if numbered('w') => "one-dimensional (Wolfram)",
        _ if numbered('m') => "Margolus",
        _ if numbered('g') || text.matches('/').count() == 2 => "Generations",
        _ if text.ends_with("investigator") => "Investigator",
        _ if text.strip_suffix('l').is_some_and(is_counts) => "triangular",
        _ if text.ends_with('h') && is_counts(&text.replace(['o', 'm', 'p'], "")) => {
            "non-totalistic hexagonal"
        }
        _ => return None,
    };
    Some(family)
}

/// Golly's canonical form.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.notation {
            Notation::Counts(neighbours) => counts::write(&self.table, neighbours, f),
            Notation::Map(neighbours) => map::write(&self.table, neighbours, f),
        }
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spelling = String::deserialize(deserializer)?;
        spelling.parse().map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::neighbourhood;
    use crate::splitmix;

    /// The example in Golly's manual.
    const LIFE_AS_MAP: &str =
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

    #[test]
    fn every_rule_survives_printing_and_parsing() {
        for seed in 0..300 {
            let coin = |cells: u16| splitmix(seed, cells.into()).is_multiple_of(2);
            let least_image = |cells| neighbourhood::images(cells).into_iter().min().unwrap();
            let masks = (
                splitmix(seed, 0) as u16 % 512,
                splitmix(seed, 1) as u16 % 512,
            );
            let totalistic = Rule::from_masks(masks.0, masks.1);
            let isotropic = Rule::from_fn(|cells| coin(least_image(cells)));
            assert_eq!(totalistic.masks(), Some(masks));
            assert!(isotropic.masks().is_none() && isotropic.to_string().starts_with('B'));
            for rule in [totalistic, isotropic, Rule::from_fn(coin)] {
                assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
            }
        }
    }

    #[test]
    fn notations_that_say_the_same_give_equal_rules() {
        for (one, other) in [
            (LIFE_AS_MAP, "B3/S23"),
            ("B4/SV", "B4e5c6cn7c8/S"),
            ("B4/SV", "MAPAAAAEA"),
            ("B/S0123456H", "B/S012345678"),
        ] {
            assert_eq!(one.parse::<Rule>().unwrap(), other.parse().unwrap());
        }
        let hexagonal: Rule = "B1/SH".parse().unwrap();
        assert!(hexagonal.next_state(0o400) && !hexagonal.next_state(0o100));
        assert!(hexagonal.transposed() == hexagonal && hexagonal.upside_down() != hexagonal);
    }

    /// Each of these copies one neighbour, and `bgolly` showed which.
    #[test]
    fn a_hexagonal_map_starts_with_the_bottom_row() {
        for (spelling, neighbour) in [
            ("MAPAAAAAAAAAAD//////////w", 0o002),
            ("MAPAAAAAP////8AAAAA/////w", 0o001),
            ("MAPAAD//wAA//8AAP//AAD//w", 0o040),
            ("MAPMzMzMzMzMzMzMzMzMzMzMw", 0o400),
            ("MAPVVVVVVVVVVVVVVVVVVVVVQ", 0o200),
        ] {
            let rule: Rule = spelling.parse().unwrap();
            assert_eq!(rule, Rule::from_fn(|cells| cells & neighbour != 0));
            assert_eq!(rule.to_string(), spelling);
        }
    }

    #[test]
    fn spellings() {
        let table: &[(&str, &[&str])] = &[
            (
                "B3/S23",
                &[
                    "b3s23",
                    "S23/B3",
                    "s23b3",
                    "23/3",
                    "B3/23",
                    " B3 / S32 ",
                    "B3_S23",
                    "Conway's Life",
                ],
            ),
            ("B2/S", &["/2", "B2", "b2s", "S/B2", "SEEDS"]),
            ("B/S012", &["012/", "S012", "bs012"]),
            ("B3678/S34678", &["Day & Night", "day-and-night"]),
            (
                "B3/S23",
                &["LifeHistory", "b3s23super", "B3aceijknqry/S2-3"],
            ),
            (
                "B2-a/S12",
                &["b2cekins12", "12/2-a", "B2-a_S12History", "Just Friends"],
            ),
            ("B4aceikny/S4-aceik", &["B4-qjrtwz/S4-a4-ceik"]),
            ("B3/S", &["B2-aceikn3/S"]),
            ("B2/S34H", &["b2s43h", "34/2H", "B2/S34HHistory"]),
            ("B13/S012V", &["012/31v"]),
            ("MAPAAAAEA", &["mapAAAAEA==", "MAPAAAAEB", "MAPAAAAEASuper"]),
            (LIFE_AS_MAP, &[LIFE_AS_MAP]),
        ];
        for (canonical, spellings) in table {
            for spelling in *spellings {
                assert_eq!(
                    spelling.parse::<Rule>().unwrap().to_string(),
                    *canonical,
                    "{spelling}"
                );
            }
        }
        for name in NAMES.iter().flat_map(|(names, _)| *names) {
            name.parse::<Rule>().unwrap();
        }
    }

    #[test]
    fn other_families_are_refused_by_name() {
        for (text, cause) in [
            ("345/2/4", "Generations"),
            ("B2/S345/C4", "Generations"),
            ("g4b2s345", "Generations"),
            ("B2o/S2m34H", "non-totalistic hexagonal"),
            ("B2/S015V", "at most 4"),
            ("B2a/S3H", "eight neighbours"),
            ("B45/S34L", "triangular"),
            ("B2-z/S12", "no 2z: the letters of 2 are aceikn"),
            ("B3/S8c", "8 takes no letters"),
            ("B2a2-c/S", "with and without a minus"),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("W110", "Wolfram"),
            ("MAPARYXfhZofugWaH7oaIDogBZofuho", "not 28"),
            ("MAPAA-AEA", "only letters"),
            ("MAPAAéAEA", "only letters"),
            ("WireHistory", "unknown rule"),
            ("B39/S23", "at most 8"),
            ("B3/S23:T10,10", "grid"),
            ("WireWorld", "unknown rule"),
            ("HighLif", "unknown rule"),
            ("Langtons-Loops", "unknown rule"),
            ("B3/B6", "such as B3/S23"),
            ("23", "such as B3/S23"),
            ("", "such as B3/S23"),
        ] {
            let message = text.parse::<Rule>().unwrap_err().to_string();
            assert!(
                message.contains(text) && message.contains(cause),
                "{message}"
            );
        }
    }
}
