//! Rules as `MAP` and then the whole table in base 64.
//!
//! The table has a bit for each state of the centre and its neighbours, in rising order. Its length
//! tells which neighbours those are.

use std::fmt;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, general_purpose};

use super::neighbourhood::{self, CENTRE, Neighbourhood, Neighbours};
use super::table::Table;

pub(super) const PREFIX: &str = "MAP";

/// Golly passes over the bits of the last character that lie beyond the table.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    general_purpose::NO_PAD.with_decode_allow_trailing_bits(true),
);

/// The neighbourhoods that have a bit, in order.
fn listed(neighbours: Neighbours) -> Vec<Neighbourhood> {
    let ignored = !(neighbours.cells() | CENTRE);
    let rising = neighbourhood::ALL.filter(|cells| cells & ignored == 0);
    if neighbours == Neighbours::Hexagonal {
        // Golly takes the two cells of the bottom row first, and those of the top row last.
        let rows_swapped = |cells| cells >> 7 | cells & 0o070 | (cells & 0o003) << 7;
        return rising.map(rows_swapped).collect();
    }
    rising.collect()
}

/// Reads what follows the prefix, or says what is wrong with it.
pub(super) fn read(text: &str) -> Result<(Table, Neighbours), String> {
    let text = text.strip_suffix("==").unwrap_or(text);
    let length = text.chars().count();
    let fits = |neighbours: &Neighbours| length == (2usize << neighbours.count()).div_ceil(6);
    let Some(neighbours) = Neighbours::ALL.into_iter().find(fits) else {
        return Err(format!(
            "{PREFIX} takes 86, 22 or 6 characters, not {length}"
        ));
    };
    let Ok(bytes) = BASE64.decode(text) else {
        return Err(format!("{PREFIX} takes only letters, digits, '+' and '/'"));
    };
    let mut table = Table::EMPTY;
    for (index, cells) in listed(neighbours).into_iter().enumerate() {
        if bytes[index / 8] & (0x80 >> (index % 8)) != 0 {
            table.insert(cells);
        }
    }
    let table = table.after(|cells| cells & (neighbours.cells() | CENTRE));
    Ok((table, neighbours))
}

/// Writes the prefix and the table, which must depend on these neighbours alone.
pub(super) fn write(
    table: &Table,
    neighbours: Neighbours,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let append = |byte: u8, &cells| byte << 1 | u8::from(table.contains(cells));
    let bytes: Vec<u8> = listed(neighbours)
        .chunks(8)
        .map(|eight| eight.iter().fold(0, append))
        .collect();
    write!(f, "{PREFIX}{}", BASE64.encode(bytes))
}
