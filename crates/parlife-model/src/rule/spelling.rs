//! The ways in which people write rules, and the families that only look like ours.

use std::str::FromStr;

use super::birth_survival::Rule;
use super::names::NAMES;
use crate::{Error, ErrorKind, Result, quote};

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let compact = text.to_lowercase().replace(char::is_whitespace, "");
        let name = compact.replace(['-', '_', '&', '\'', '\u{2019}'], "");
        let named = NAMES
            .iter()
            .find(|(names, _)| names.contains(&name.as_str()));
        let counts = match named {
            Some((_, counts)) => counts,
            None => compact.as_str(),
        };
        from_counts(counts).ok_or_else(|| refusal(text.trim(), &compact))
    }
}

/// `b3/s23`, `b3s23`, `s23/b3`, `b3`, and `23/3`, where survival comes first.
fn from_counts(text: &str) -> Option<Rule> {
    let (first, second) = halves(text)?;
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first {
        (first, second)
    } else {
        (second, first)
    };
    Some(Rule::from_masks(mask(birth, 'b')?, mask(survival, 's')?))
}

/// Cuts a rule at its separator, or else before its second letter.
fn halves(text: &str) -> Option<(&str, &str)> {
    if let Some(halves) = text.split_once(['/', '_', '\\']) {
        return Some(halves);
    }
    if let Some(index) = text.get(1..)?.find(['b', 's']) {
        return Some(text.split_at(1 + index));
    }
    text.starts_with(['b', 's']).then_some((text, ""))
}

/// A bit for each digit of one half of a rule, which may start with its `letter`.
fn mask(half: &str, letter: char) -> Option<u16> {
    let mut mask = 0;
    for digit in half.strip_prefix(letter).unwrap_or(half).chars() {
        mask |= 1 << digit.to_digit(9)?;
    }
    Some(mask)
}

fn refusal(text: &str, compact: &str) -> Error {
    const EXPECTED: &str =
        "expected birth and survival counts such as B3/S23, or a name such as HighLife";
    let is_name = compact.contains(|c: char| c.is_alphabetic() && !"bs".contains(c))
        && !compact.contains('/');
    let text = quote(text);
    Error::new(
        ErrorKind::UnsupportedRule,
        match why_unsupported(compact) {
            Some(reason) => format!("unsupported rule {text}: {reason}"),
            None if is_name => {
                format!("unknown rule {text}: parlife knows no such name, and reads no rule tables")
            }
            None => format!("unsupported rule {text}: {EXPECTED}"),
        },
    )
}

/// Why a rule is not one of ours, if it is of a kind that is known.
fn why_unsupported(text: &str) -> Option<String> {
    let lacking = |family| format!("parlife has no {family} rules");
    let numbered = |letter| {
        text.strip_prefix(letter)
            .is_some_and(|rest| rest.starts_with(char::is_numeric))
    };
    let with_suffix = |suffix| text.strip_suffix(suffix).and_then(from_counts).is_some();
    let counts_without = |removed: &str| {
        text.contains(char::is_numeric)
            && from_counts(&text.replace(|c| removed.contains(c), "")).is_some()
    };
    let reason = match () {
        _ if text.contains(':') => {
            "a grid is given by its size and edges, not with the rule".into()
        }
        _ if text.ends_with("history") || text.ends_with("super") => lacking("History or Super"),
        _ if text.starts_with("map") => lacking("non-isotropic (MAP)"),
        _ if numbered('r') || text.matches(',').count() == 4 => lacking("Larger than Life"),
        _ if numbered('w') => lacking("one-dimensional (Wolfram)"),
        _ if numbered('m') => lacking("Margolus"),
        _ if numbered('g') || text.matches('/').count() == 2 => lacking("Generations"),
        _ if with_suffix('h') => lacking("hexagonal"),
        _ if with_suffix('v') => lacking("von Neumann"),
        _ if with_suffix('l') => lacking("triangular"),
        _ if counts_without("9") => "a cell has at most 8 neighbours".into(),
        _ if counts_without("-aceijknqrtwyz") => lacking("isotropic non-totalistic"),
        _ => return None,
    };
    Some(reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_survives_printing_and_parsing() {
        for index in 0..1u32 << 18 {
            let rule = Rule::from_masks((index >> 9) as u16, index as u16);
            assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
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
            ("B2/S34H", "hexagonal"),
            ("B2/S013V", "von Neumann"),
            ("B45/S34L", "triangular"),
            ("B2-a/S12", "non-totalistic"),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("W110", "Wolfram"),
            ("MAPARYXfhZofugWaH7oaIDogBZofuho", "MAP"),
            ("LifeHistory", "History"),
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
