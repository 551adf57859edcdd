//! Holds edits, copies, differences and dense arrays to the reference.

use parlife_core::cluster::Cluster;
use parlife_core::reference::Reference;
use parlife_core::{Edges, Grid, Rect, Result, Rule, Settings, Simulation, Soup};
use proptest::prelude::*;

use super::{Cell, GLIDER, placed, soup};

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Fill(Soup),
    /// Puts a glider here, which tiles soon keep outside themselves.
    Glider(Cell),
    Flip(Cell),
    Clear(Rect),
    WriteBytes(Rect, Soup),
    /// The words also have bits past the width.
    WriteBits(Rect, Soup),
    /// Goes on with a copy, and compares with the original from then on.
    Copy,
    Rebalance,
    Advance(u64),
}

/// Some edits, each with a rectangle to read afterwards.
pub(crate) type Script = Vec<(Edit, Rect)>;

pub(crate) fn scripts((width, height): Cell) -> impl Strategy<Value = Script> {
    let cell = move || (0..width, 0..height);
    let whole = Rect {
        x: 0,
        y: 0,
        width,
        height,
    };
    let part = move || {
        (cell(), 0..=width, 0..=height).prop_map(move |((x, y), across, down)| Rect {
            x,
            y,
            width: across.min(width - x),
            height: down.min(height - y),
        })
    };
    let area = move || prop_oneof![3 => part(), 1 => Just(whole)];
    let soups = || {
        (prop_oneof![0.0..0.01, 0.2..0.6], any::<u64>())
            .prop_map(|(density, seed)| soup(density, seed))
    };
    let edit = prop_oneof![
        1 => soups().prop_map(Edit::Fill),
        3 => cell().prop_map(Edit::Glider),
        2 => cell().prop_map(Edit::Flip),
        3 => area().prop_map(Edit::Clear),
        2 => (area(), soups()).prop_map(|(area, soup)| Edit::WriteBytes(area, soup)),
        2 => (area(), soups()).prop_map(|(area, soup)| Edit::WriteBits(area, soup)),
        2 => Just(Edit::Copy),
        1 => Just(Edit::Rebalance),
        6 => prop_oneof![0..30u64, Just(24), Just(48)].prop_map(Edit::Advance),
    ];
    prop::collection::vec((edit, area()), 4..14)
}

/// The cells of `area`, row after row.
fn cells_of(area: Rect) -> impl Iterator<Item = Cell> {
    (area.y..area.bottom()).flat_map(move |y| (area.x..area.right()).map(move |x| (x, y)))
}

/// The rows of `area` in whole words, where `is_alive` gives each bit.
fn words_of(area: Rect, is_alive: impl Fn(Cell) -> bool) -> Vec<u64> {
    let padded = Rect {
        width: area.width.next_multiple_of(64),
        ..area
    };
    let bits: Vec<bool> = cells_of(padded).map(is_alive).collect();
    let word = |bits: &[bool]| {
        bits.iter()
            .rfold(0, |word, &bit| word << 1 | u64::from(bit))
    };
    bits.chunks(64).map(word).collect()
}

/// A simulation and its reference, and both as they were when last copied.
struct Pair {
    is_root: bool,
    life: Simulation,
    reference: Reference,
    original: Option<(Simulation, Reference)>,
}

impl Pair {
    fn apply(&mut self, edit: &Edit) -> Result<()> {
        let Self {
            life, reference, ..
        } = self;
        let whole = life.grid().area();
        match *edit {
            Edit::Fill(soup) => {
                reference.fill(soup);
                life.fill(soup)
            }
            Edit::Glider((x, y)) => {
                let cells = placed(&GLIDER, x, y, (whole.width, whole.height));
                reference.set_cells(cells.clone());
                life.set_cells(cells)
            }
            Edit::Flip((x, y)) => {
                let was_alive = reference.is_alive(x, y);
                reference.clear(Rect::cell(x, y));
                reference.set_cells((!was_alive).then_some((x, y)));
                life.set_cell(x, y, !was_alive)
            }
            Edit::Clear(area) => {
                reference.clear(area);
                life.clear(area)
            }
            Edit::WriteBytes(area, soup) | Edit::WriteBits(area, soup) => {
                let is_alive = |(x, y)| soup.is_alive(x, y);
                reference.clear(area);
                reference.set_cells(cells_of(area).filter(|&cell| is_alive(cell)));
                if matches!(edit, Edit::WriteBits(..)) {
                    return life.write_bits(area, &words_of(area, is_alive));
                }
                let bytes: Vec<u8> = cells_of(area).map(|cell| is_alive(cell).into()).collect();
                life.write_bytes(area, &bytes)
            }
            Edit::Copy => {
                let copy = life.try_clone()?;
                self.original = Some((std::mem::replace(life, copy), reference.clone()));
                Ok(())
            }
            Edit::Rebalance => life.rebalance(),
            Edit::Advance(generations) => {
                reference.advance(generations);
                life.advance(generations)
            }
        }
    }

    fn check(&self, area: Rect, context: &str) -> Result<()> {
        let Self {
            life, reference, ..
        } = self;
        let is_alive = |(x, y)| area.contains(x, y) && reference.is_alive(x, y);
        let expected_bytes: Vec<u8> = cells_of(area).map(|cell| is_alive(cell).into()).collect();
        let expected_words = words_of(area, is_alive);
        let mut bytes = vec![7; expected_bytes.len()];
        let mut words = vec![7; expected_words.len()];
        life.read_bytes(area, &mut bytes)?;
        life.read_bits(area, &mut words)?;
        let cells = life.cells()?;
        if self.is_root {
            assert!(cells == reference.cells(), "cells: {context}");
            assert!(bytes == expected_bytes, "bytes: {context}");
            assert!(words == expected_words, "words: {context}");
        }
        assert_eq!(life.totals(), Some(reference.totals()), "{context}");
        for (x, y) in reference
            .cells()
            .into_iter()
            .take(2)
            .chain([(area.x, area.y)])
        {
            assert_eq!(life.is_alive(x, y)?, reference.is_alive(x, y), "{context}");
        }
        if let Some((original, its_reference)) = &self.original {
            let differs = |&(x, y): &Cell| reference.is_alive(x, y) != its_reference.is_alive(x, y);
            let expected = cells_of(life.grid().area()).filter(differs).count() as u128;
            assert_eq!(life.difference(original)?, expected, "{context}");
            assert_eq!(original.difference(life)?, expected, "{context}");
        }
        Ok(())
    }
}

/// Compares each of `runs`, some settings that count births and a number of ranks, with the
/// reference after each edit.
pub(crate) fn check(
    size: Cell,
    edges: Edges,
    rule: Rule,
    script: &Script,
    runs: &[(Settings, usize)],
) {
    let grid = Grid::new(size.0, size.1, edges).unwrap();
    for (settings, ranks) in runs {
        let job = |cluster: &Cluster| -> Result<()> {
            let mut pair = Pair {
                is_root: cluster.is_root(),
                life: Simulation::on(cluster, grid, rule, settings)?,
                reference: Reference::new(size.0, size.1, edges, rule),
                original: None,
            };
            for (step, (edit, area)) in script.iter().enumerate() {
                pair.apply(edit)?;
                pair.check(*area, &format!("step {step}, {ranks} ranks, {settings:?}"))?;
            }
            Ok(())
        };
        Cluster::on_threads(*ranks, job).swap_remove(0).unwrap();
    }
}
