//! Rules as birth and survival counts: `B3/S23`, with letters `B2-a/S12`, or with a suffix `B2/S34H`.

use std::fmt;

use parlife_simd::Gates;

use super::hensel;
use super::neighbourhood::Neighbours;
use super::table::Table;

/// Why a text is not a rule in this notation.
pub(super) enum Fault {
    /// It does not look like one.
    OtherNotation,
    /// It does, but for this.
    Invalid(String),
}

fn suffix(neighbours: Neighbours) -> &'static str {
    match neighbours {
        Neighbours::Moore => "",
        Neighbours::Hexagonal => "H",
        Neighbours::VonNeumann => "V",
    }
}

/// Reads `b3/s23`, `b3s23`, `s23/b3`, `b3`, and `23/3`, where survival comes first. The text is in
/// lower case and has no spaces.
pub(super) fn read(text: &str) -> Result<(Table, Neighbours), Fault> {
    let (text, neighbours) = match (text.strip_suffix('h'), text.strip_suffix('v')) {
        (Some(counts), _) => (counts, Neighbours::Hexagonal),
        (_, Some(counts)) => (counts, Neighbours::VonNeumann),
        _ => (text, Neighbours::Moore),
    };
    let (first, second) = halves(text).ok_or(Fault::OtherNotation)?;
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first {
        (first, second)
    } else {
        (second, first)
    };
    let birth = terms(birth.strip_prefix('b').unwrap_or(birth))?;
    let survival = terms(survival.strip_prefix('s').unwrap_or(survival))?;
    let table = read_half(&birth, neighbours, false)? | read_half(&survival, neighbours, true)?;
    Ok((table, neighbours))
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

/// A count and its letters, such as `3`, `2ak` or `4-q`.
struct Term<'a> {
    count: u32,
    /// Whether the letters are those left out.
    excludes: bool,
    letters: &'a str,
}

fn terms(mut half: &str) -> Result<Vec<Term<'_>>, Fault> {
    let mut terms = Vec::new();
    while let Some(digit) = half.chars().next() {
        let count = digit.to_digit(10).ok_or(Fault::OtherNotation)?;
        let after_minus = half[1..].strip_prefix('-');
        let rest = after_minus.unwrap_or(&half[1..]);
        half = rest.trim_start_matches(hensel::is_letter);
        terms.push(Term {
            count,
            excludes: after_minus.is_some(),
            letters: &rest[..rest.len() - half.len()],
        });
    }
    Ok(terms)
}

/// The neighbourhoods that the terms name, with a live or a dead centre.
fn read_half(terms: &[Term<'_>], neighbours: Neighbours, alive: bool) -> Result<Table, Fault> {
    let mut included = Table::EMPTY;
    let mut excluded = Table::EMPTY;
    for term in terms {
        let most = neighbours.count();
        if term.count > most {
            let cause = format!("a cell has at most {most} neighbours");
            return Err(Fault::Invalid(cause));
        }
        let lettered = read_letters(term, neighbours, alive)?;
        if term.excludes || term.letters.is_empty() {
            included = included | Table::with_count(neighbours, alive, term.count);
            excluded = excluded | lettered;
        } else {
            included = included | lettered;
        }
    }
    for count in 0..=8 {
        let lettered = |term: &&Term<'_>| term.count == count && !term.letters.is_empty();
        let mut signs = terms.iter().filter(lettered).map(|term| term.excludes);
        if let Some(first) = signs.next()
            && signs.any(|sign| sign != first)
        {
            let cause = format!("{count} has letters both with and without a minus");
            return Err(Fault::Invalid(cause));
        }
    }
    Ok(included.and_not(excluded))
}

fn read_letters(term: &Term<'_>, neighbours: Neighbours, alive: bool) -> Result<Table, Fault> {
    let count = term.count;
    let mut table = Table::EMPTY;
    for letter in term.letters.chars() {
        if neighbours != Neighbours::Moore {
            let cause = "letters are only for rules with eight neighbours";
            return Err(Fault::Invalid(cause.into()));
        }
        let known = || hensel::letters(alive, count);
        let Some((_, arrangements)) = known().find(|&(known, _)| known == letter) else {
            let known: String = known().map(|(letter, _)| letter).collect();
            return Err(Fault::Invalid(if known.is_empty() {
                format!("{count} takes no letters")
            } else {
                format!("there is no {count}{letter}: the letters of {count} are {known}")
            }));
        };
        table = table | arrangements;
    }
    Ok(table)
}

/// Writes the shortest form, and of two such the one with no minus. The notation must suit the table.
pub(super) fn write(
    table: &Table,
    neighbours: Neighbours,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    for (prefix, alive) in [("B", false), ("/S", true)] {
        f.write_str(prefix)?;
        for count in 0..=neighbours.count() {
            let all = Table::with_count(neighbours, alive, count);
            if table.contains_all(all) {
                write!(f, "{count}")?;
            } else if *table & all != Table::EMPTY {
                write!(f, "{count}{}", shortest_letters(table, alive, count))?;
            }
        }
    }
    f.write_str(suffix(neighbours))
}

fn shortest_letters(table: &Table, alive: bool, count: u32) -> String {
    let mut present = String::new();
    let mut absent = String::from("-");
    for (letter, arrangements) in hensel::letters(alive, count) {
        if table.contains_all(arrangements) {
            present.push(letter);
        } else {
            absent.push(letter);
        }
    }
    if absent.len() < present.len() {
        absent
    } else {
        present
    }
}
