//! The ways in which people write rules, and the families that only look like ours.

use std::str::FromStr;

use super::Rule;
use crate::{Error, ErrorKind, Result, quote};

/// Names, in lower case and with nothing but letters and digits.
const NAMES: &[(&[&str], &str)] = &[
    (
        &[
            "life",
            "conway",
            "conwaylife",
            "conwayslife",
            "gameoflife",
            "conwaysgameoflife",
        ],
        "b3/s23",
    ),
    (&["2x2"], "b36/s125"),
    (&["34life"], "b34/s34"),
    (&["amoeba"], "b357/s1358"),
    (&["anneal"], "b4678/s35678"),
    (&["assimilation"], "b345/s4567"),
    (&["coagulations"], "b378/s235678"),
    (&["coral"], "b3/s45678"),
    (&["daynight", "dayandnight"], "b3678/s34678"),
    (&["diamoeba"], "b35678/s5678"),
    (&["dotlife"], "b3/s023"),
    (&["drylife"], "b37/s23"),
    (&["eightlife"], "b3/s238"),
    (&["gnarl"], "b1/s1"),
    (&["highlife"], "b36/s23"),
    (&["honeylife"], "b38/s238"),
    (&["lifewithoutdeath", "flakes"], "b3/s012345678"),
    (&["livefreeordie"], "b2/s0"),
    (&["longlife"], "b345/s5"),
    (&["maze"], "b3/s12345"),
    (&["mazectric"], "b3/s1234"),
    (&["morley", "move"], "b368/s245"),
    (&["pedestrianlife"], "b38/s23"),
    (&["pseudolife"], "b357/s238"),
    (&["replicator"], "b1357/s1357"),
    (&["seeds"], "b2/s"),
    (&["serviettes"], "b234/s"),
    (&["stains"], "b3678/s235678"),
    (&["walledcities"], "b45678/s2345"),
];

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let compact = text.to_lowercase().replace(char::is_whitespace, "");
        let name = compact.replace(['-', '_', '&', '\'', '\u{2019}'], "");
        let named = NAMES
            .iter()
            .find(|(names, _)| names.contains(&name.as_str()));
        match from_counts(named.map_or(&compact, |(_, counts)| counts)) {
            Some(rule) => Ok(rule),
            None => Err(refusal(text.trim(), &compact)),
        }
    }
}

/// `b3/s23`, `b3s23`, `s23/b3`, `b3`, and `23/3`, where survival comes first.
fn from_counts(text: &str) -> Option<Rule> {
    let second_letter = || Some(text.split_at(1 + text.get(1..)?.find(['b', 's'])?));
    let (first, second) = match text.split_once(['/', '_', '\\']).or_else(second_letter) {
        Some(halves) => halves,
        None if text.starts_with(['b', 's']) => (text, ""),
        None => return None,
    };
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first {
        (first, second)
    } else {
        (second, first)
    };
    let mask = |half: &str, letter| {
        let digits = half.strip_prefix(letter).unwrap_or(half);
        digits
            .chars()
            .try_fold(0, |mask, digit| Some(mask | 1 << digit.to_digit(9)?))
    };
    Some(Rule::from_masks(mask(birth, 'b')?, mask(survival, 's')?))
}

fn refusal(text: &str, compact: &str) -> Error {
    const EXPECTED: &str =
        "expected birth and survival counts such as B3/S23, or a name such as HighLife";
    let is_name = compact.contains(|c: char| c.is_alphabetic() && !"bs".contains(c))
        && !compact.contains('/');
    let text = quote(text);
    Error::new(
        ErrorKind::UnsupportedRule,
        match objection(compact) {
            Some(objection) => format!("unsupported rule {text}: {objection}"),
            None if is_name => {
                format!("unknown rule {text}: parlife knows no such name, and reads no rule tables")
            }
            None => format!("unsupported rule {text}: {EXPECTED}"),
        },
    )
}

/// Why a rule is not one of ours, if it is of a kind that is known.
fn objection(text: &str) -> Option<String> {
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
    let objection = match () {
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
    Some(objection)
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
