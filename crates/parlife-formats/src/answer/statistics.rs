//! The lines of a summary, in the words that people choose for them.

use parlife_model::Grid;

use crate::syntax::fields::without_comment;
use crate::syntax::numbers::{integer, whole_number};

/// A figure in a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Statistic {
    /// The generations simulated.
    Cycles,
    /// The grid's width.
    Width,
    /// The grid's height.
    Height,
    /// The cells alive at the end.
    Population,
    /// The total deaths.
    Deaths,
    /// The total births.
    Births,
}

/// The words that name each figure, without a final s.
const NAMES: [(Statistic, &str); 6] = [
    (Statistic::Cycles, "cycle generation iteration step tick"),
    (Statistic::Width, "width grid board"),
    (Statistic::Height, "height grid board"),
    (Statistic::Population, "alive live life living population"),
    (Statistic::Deaths, "death died"),
    (Statistic::Births, "birth born"),
];

/// The other words that a summary may use. Any word beyond these, such as "rank", "initial" or
/// "seconds", shows that the rest of the line is about something else.
const FILLERS: &str = "a an and are at by cell count end final for i number of on ran run simulated size \
                       still the there total unbounded wa were with x";

/// What a program runs on.
const MACHINES: &str = "ranks processes processors threads cores nodes tasks";

/// The figures on a line, if it has as many numbers as it has names for them.
pub(super) fn read(line: &[u8], grid: Grid) -> Option<Vec<(Statistic, i128)>> {
    let line = without_comment(line).to_ascii_lowercase();
    let mut names = Vec::new();
    let mut values = Vec::new();
    let mut rest = &line[..];
    let mut follows_number = false;
    while !rest.is_empty() {
        if let Some((text, after)) = split_number(rest) {
            values.push(value_of(text)?);
            follows_number = true;
            rest = after;
            continue;
        }
        if let Some((word, after)) = split_word(rest) {
            match named_by(word) {
                Some(named) => {
                    for name in named {
                        if has_value(name, grid) && !names.contains(&name) {
                            names.push(name);
                        }
                    }
                }
                // In `200k` or `0x2f`, the letters are part of a figure that cannot be read.
                None if follows_number => return None,
                // In `Life on 4 ranks`, the number is theirs.
                None if is_one_of(word, MACHINES)
                    && values.len() == 1
                    && names == [Statistic::Population] =>
                {
                    return None;
                }
                // `900 steps per second` is a speed.
                None if word == b"per" => return None,
                None => break,
            }
            rest = after;
        } else if rest.starts_with(b"/s") {
            return None;
        } else {
            rest = &rest[1..];
        }
        follows_number = false;
    }
    if names.is_empty() || names.len() != values.len() {
        return None;
    }
    Some(names.into_iter().zip(values).collect())
}

/// A leading word and what follows it.
fn split_word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let letters = text.iter().take_while(|byte| byte.is_ascii_alphabetic());
    let length = letters.count();
    (length > 0).then(|| text.split_at(length))
}

/// The figures that a word names, which a filler has none of. `None` if it is no word of a summary.
fn named_by(word: &[u8]) -> Option<Vec<Statistic>> {
    let word = word.strip_suffix(b"s").unwrap_or(word);
    let named = NAMES.iter().filter(|(_, words)| is_one_of(word, words));
    let named: Vec<_> = named.map(|&(name, _)| name).collect();
    (!named.is_empty() || is_one_of(word, FILLERS)).then_some(named)
}

fn is_one_of(word: &[u8], words: &str) -> bool {
    words.split(' ').any(|known| known.as_bytes() == word)
}

fn has_value(name: Statistic, grid: Grid) -> bool {
    match name {
        Statistic::Width => grid.x.size().is_some(),
        Statistic::Height => grid.y.size().is_some(),
        _ => true,
    }
}

/// A leading number and what follows it. It may have thousands commas, a fraction and an exponent,
/// and be negative, as a counter that overflowed is.
fn split_number(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let digits_from = |start: usize| {
        text[start..]
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count()
    };
    let sign = usize::from(text.starts_with(b"-"));
    let mut end = sign + digits_from(sign);
    if end == sign {
        return None;
    }
    while text.get(end) == Some(&b',') && digits_from(end + 1) == 3 {
        end += 4;
    }
    for mark in [".", "e", "e+", "e-"] {
        if text[end..].starts_with(mark.as_bytes()) && digits_from(end + mark.len()) > 0 {
            end += mark.len() + digits_from(end + mark.len());
        }
    }
    Some(text.split_at(end))
}

/// The value of a number, if it is whole.
fn value_of(text: &[u8]) -> Option<i128> {
    let digits: Vec<u8> = text.iter().copied().filter(|&byte| byte != b',').collect();
    let exact = integer(&digits, "figure").ok();
    exact.or_else(|| whole_number(&digits).map(i128::from))
}

#[cfg(test)]
mod tests {
    use parlife_model::Edges;

    use super::Statistic::*;
    use super::*;

    fn figures(line: &str) -> Vec<(Statistic, i128)> {
        read(line.as_bytes(), Grid::new(16, 12, Edges::Wrap).unwrap()).unwrap_or_default()
    }

    #[test]
    fn wording_may_vary() {
        for line in [
            "Simulated 100 cycles on a 16 x 12 grid",
            "SIMULATED 100 GENERATIONS ON A 16X12 BOARD.",
            "Simulated 100 cycles on a 16 × 12 grid in 0.25 seconds",
            "cycles=100, grid size: 16 by 12",
        ] {
            assert_eq!(
                figures(line),
                [(Cycles, 100), (Width, 16), (Height, 12)],
                "{line}"
            );
        }
        for line in [
            "1 cell alive at the end",
            "Number of live cells at end: 1",
            "1 live cell is alive",
        ] {
            assert_eq!(figures(line), [(Population, 1)], "{line}");
        }
        assert_eq!(
            figures("Total births: 1,234,567, deaths: -5"),
            [(Births, 1_234_567), (Deaths, -5)]
        );
    }

    #[test]
    fn a_figure_is_read_to_its_end() {
        assert_eq!(figures("Births: 200e3"), [(Births, 200_000)]);
        assert_eq!(figures("Births: 2.0E+02."), [(Births, 200)]);
        assert_eq!(figures("100cycles"), [(Cycles, 100)]);
        for figure in [
            "200e", "200k", "200e-3", "200.5", "200e99", "200 000", "0x200",
        ] {
            assert_eq!(figures(&format!("Births: {figure}")), [], "{figure}");
        }
    }

    #[test]
    fn other_lines_state_nothing() {
        for line in [
            "Rank 2: 5 cells alive",
            "Initial live cells: 5",
            "Time per cycle: 3",
            "Life on 4 ranks",
            "900 steps per second",
            "900 generations/s",
            "cell 3, 2 is alive",
        ] {
            assert_eq!(figures(line), [], "{line}");
        }
    }

    #[test]
    fn an_unbounded_side_has_no_figure() {
        let tube = Grid::open_where_zero(0, 12, Edges::Wrap).unwrap();
        let line = format!("Simulated 7 cycles on {tube}");
        assert_eq!(
            read(line.as_bytes(), tube).unwrap(),
            [(Cycles, 7), (Height, 12)]
        );
    }
}
