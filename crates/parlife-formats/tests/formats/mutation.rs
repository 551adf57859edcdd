//! Damaged files give a pattern or a short, printable error, and never a panic or a hang.

use std::sync::LazyLock;

use parlife_formats::Format;
use parlife_model::{Edges, Grid};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{Pattern, cases, seeded};

/// The cases, and a file of each format that has none.
static ORIGINALS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let pattern = Pattern::new(Grid::new(70, 2, Edges::Wrap).unwrap(), [(0, 0), (69, 1)]);
    let others = [
        pattern.write(Format::Npy).unwrap(),
        pattern.write(Format::Pbm).unwrap(),
        b"P1 3 2\n010\n1 1 1".into(),
        pattern.write(Format::Pgm).unwrap(),
        pattern.write(Format::Rows).unwrap(),
        pattern.write(Format::Pairs).unwrap(),
        b"P2 3 1 7\n0 7 0".into(),
        b"2 3\n-X-\nXXX".into(),
        b"xq7_3nw17862z6y0952/b3s23".into(),
        b"!\n.O\n2.O\n3O".into(),
        b"#MCell\n#BOARD 5x4\n#L .A$..A$3A".into(),
    ];
    let others = std::iter::repeat_n(others, 10).flatten();
    cases::all()
        .into_iter()
        .map(|case| case.2)
        .chain(others)
        .collect()
});

/// Text that reaches further into a parser than random bytes do.
const PIECES: &[&str] = &[
    "",
    "\n",
    "\r",
    "0",
    "-",
    "9",
    ",",
    " ",
    "#",
    "$",
    "!",
    "=",
    "*",
    "o",
    "é",
    "\u{1b}",
    "4294967296",
    "2147483647",
    "1152921504606846976",
    "4611686018427387904",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "999999999999999999999999999999999999999999",
    ":T0,7",
    ":P7,0",
    "\n#P ",
    "\n#R ",
    "\n#CXRLE Pos=",
    "\n126 0 0 0 0\n",
];

fn piece() -> impl Strategy<Value = Vec<u8>> {
    prop_oneof![3 => select(PIECES).prop_map(Vec::from), 1 => any::<u8>().prop_map(|byte| vec![byte])]
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn mutated_files_are_read_or_refused(
        original: Index,
        edits in prop::collection::vec((any::<Index>(), select(&[0, 0, 1, 1, 3, 1000][..]), piece()), 1..4),
        format in prop::option::weighted(0.2, select(&Format::ALL[..])),
        size in prop::option::weighted(0.2, (0..30u64, 0..30u64)),
    ) {
        let mut bytes = original.get(&ORIGINALS).clone();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed), inserted);
        }
        if let Err(error) = Pattern::read_as(&bytes[..], format, size) {
            let message = error.to_string();
            prop_assert!(message.len() < 500 && !message.contains(char::is_control), "{message:?}");
        }
    }
}
