//! Alan Hensel's letters, which tell apart the ways in which a number of neighbours can lie.

use super::neighbourhood::{self, CENTRE, Neighbourhood, Neighbours};
use super::table::Table;

/// For 0 to 4 live neighbours, each letter and one arrangement that has it. From 5 on, the letters
/// are those of the dead neighbours.
#[rustfmt::skip]
const LETTERS: [&[(char, Neighbourhood)]; 5] = [
    &[],
    &[('c', 0o400), ('e', 0o200)],
    &[('a', 0o600), ('c', 0o500), ('e', 0o240), ('i', 0o202), ('k', 0o410), ('n', 0o401)],
    &[('a', 0o640), ('c', 0o504), ('e', 0o250), ('i', 0o700), ('j', 0o340), ('k', 0o241),
      ('n', 0o540), ('q', 0o601), ('r', 0o450), ('y', 0o502)],
    &[('a', 0o740), ('c', 0o505), ('e', 0o252), ('i', 0o550), ('j', 0o254), ('k', 0o614),
      ('n', 0o704), ('q', 0o641), ('r', 0o650), ('t', 0o702), ('w', 0o344), ('y', 0o514),
      ('z', 0o603)],
];

/// The letters of a count from 0 to 8, in alphabetical order. Each comes with its neighbourhoods,
/// which have a live or a dead centre.
pub(super) fn letters(alive: bool, count: u32) -> impl Iterator<Item = (char, Table)> {
    let centre = if alive { CENTRE } else { 0 };
    let inverted = if count > 4 {
        Neighbours::Moore.cells()
    } else {
        0
    };
    let letters = LETTERS[count.min(8 - count) as usize];
    letters.iter().map(move |&(letter, example)| {
        let mut table = Table::EMPTY;
        for cells in neighbourhood::images(example ^ inverted | centre) {
            table.insert(cells);
        }
        (letter, table)
    })
}

/// Whether any count has this letter.
pub(super) fn is_letter(character: char) -> bool {
    LETTERS[4].iter().any(|&(letter, _)| letter == character)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_arrangement_has_one_letter() {
        for count in 1..8 {
            let mut so_far = Table::EMPTY;
            for (letter, table) in letters(true, count) {
                assert_eq!(so_far & table, Table::EMPTY, "{count}{letter}");
                so_far = so_far | table;
            }
            assert_eq!(so_far, Table::with_count(Neighbours::Moore, true, count));
        }
    }
}
