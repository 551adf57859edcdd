//! `mc`: Golly's quadtree, a node a line, children first. A node may be used many times, so the
//! whole tree is held, and the cells can be far larger than the file.
//!
//! ```text
//! [M2]
//! #R B3/S23
//! .*$..*$***$
//! 4 0 0 0 1
//! ```

use std::hint::select_unpredictable;

use parlife_model::{Result, quote, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::decode::memory::push_within;
use crate::metadata::header::Header;
use crate::metadata::options::ReadOptions;
use crate::metadata::origin::Origin;
use crate::stream::input::Input;
use crate::syntax::comments::skip_to_signature;
use crate::syntax::fields::{directive, fields, is_blank, strip_key, uncut};
use crate::syntax::numbers::{generations, side};
use crate::syntax::rule::{RuleLines, states_rule};

/// A node of level k is a square of side 2^k. These are 8 by 8.
const LEAF_LEVEL: u8 = 3;
/// A *block* is a square whose rows are words.
const BLOCK_LEVEL: u8 = 6;
/// The deepest tree whose corners fit in an `i128`.
const HIGHEST_LEVEL: u8 = 126;

#[derive(Clone, Copy)]
enum Content {
    /// A byte a row.
    Leaf([u8; 8]),
    /// North-west, north-east, south-west, south-east.
    Quarters([u32; 4]),
}

#[derive(Clone, Copy)]
struct Node {
    level: u8,
    content: Content,
    /// The blocks with live cells. Below that level, 1 if there are any.
    blocks: u64,
}

struct Tree {
    /// By number. Node 0 is empty, at any level, and the last is the root.
    nodes: Vec<Node>,
}

pub(crate) fn open(
    input: &mut Input<'_>,
    mut header: Header,
    options: &ReadOptions,
) -> Result<Opened> {
    let empty = Node {
        level: 0,
        content: Content::Leaf([0; 8]),
        blocks: 0,
    };
    let mut tree = Tree { nodes: vec![empty] };
    if !skip_to_signature(input, is_signature)? {
        refuse!(
            Malformed,
            "the input does not begin with [M2], as a macrocell file does"
        );
    }
    input.skip_line()?;
    let mut rule_lines = RuleLines::default();
    while let Some(line) = input.line()?.map(<[u8]>::trim_ascii) {
        if let Some(count) = directive(line, "#G") {
            header.generation =
                generations(fields(count).next().unwrap_or_default(), "generation")?;
        } else if strip_key(line, "#FRAMES").is_some() {
            refuse!(
                Unsupported,
                "the file is a timeline of several patterns: save one of them from Golly"
            );
        } else if let [b'.' | b'*' | b'$', ..] = line {
            push_within(&mut tree.nodes, leaf(line)?, options.max_memory)?;
        } else if is_blank(line) || !is_node(line) && states_rule(line) {
            rule_lines.read(input, &mut header)?;
        } else {
            let node = tree.branch(uncut(line)?)?;
            push_within(&mut tree.nodes, node, options.max_memory)?;
        }
        input.skip_line()?;
    }
    rule_lines.finish(&mut header)?;
    if let [others @ .., root] = &tree.nodes[..] {
        if others.iter().any(|node| node.level >= root.level) {
            refuse!(
                Malformed,
                "the last node is not the largest, so the file is cut short"
            );
        }
        let cells = u128::from(root.blocks) * (64 * 64 / 8);
        header.least_memory = cells + size_of_val(&tree.nodes[..]) as u128;
    }
    Ok((header, Box::new(tree)))
}

pub(crate) fn is_signature(line: &[u8]) -> bool {
    strip_key(line.trim_ascii_start(), "[M2]").is_some()
}

fn is_node(line: &[u8]) -> bool {
    line.first().is_some_and(u8::is_ascii_digit)
}

/// Reads a line such as `.*$..*$***$`.
fn leaf(line: &[u8]) -> Result<Node> {
    let mut cells = 0u64;
    let (mut x, mut y) = (0, 0);
    for (index, &byte) in line.iter().enumerate() {
        // Which of the three comes next is a coin toss, so no branch depends on it.
        let is_live = u64::from(byte == b'*');
        let ends_row = u64::from(byte == b'$');
        // `.` and `*` differ in one bit.
        let is_cell = byte | (b'.' ^ b'*') == b'.';
        let is_valid = select_unpredictable(is_cell, (x | y) < 8, ends_row == 1);
        if !is_valid {
            let rest = &line[index..];
            if is_cell && x == 8 {
                refuse!(Malformed, "the leaf is wider than 8 cells");
            } else if is_cell {
                refuse!(Malformed, "the leaf is taller than 8 cells");
            } else if is_blank(rest) {
                break;
            }
            refuse!(
                Malformed,
                "unexpected text {} in a leaf: expected '.', '*' or '$'",
                quote(rest)
            );
        }
        cells |= is_live << ((8 * y + x) % 64);
        x = (x + 1) * (1 - ends_row);
        y += ends_row;
    }
    Ok(Node {
        level: LEAF_LEVEL,
        content: Content::Leaf(cells.to_le_bytes()),
        blocks: u64::from(cells != 0),
    })
}

impl Tree {
    /// Reads a line such as `4 0 0 0 1`: a level, and the numbers of four earlier nodes.
    fn branch(&self, line: &[u8]) -> Result<Node> {
        let Ok([level, quarters @ ..]) = <[_; 5]>::try_from(Vec::from_iter(fields(line))) else {
            refuse!(Malformed, "a node needs five integers, not {}", quote(line))
        };
        let level = match u8::try_from(side(level, "level")?) {
            Ok(..=LEAF_LEVEL) => {
                refuse!(
                    UnsupportedRule,
                    "a node below level 4 belongs to a rule with more than two states"
                )
            }
            Ok(level @ ..=HIGHEST_LEVEL) => level,
            _ => refuse!(
                Limit,
                "the node's level is above the limit of {HIGHEST_LEVEL}"
            ),
        };
        let mut numbers = [0; 4];
        let mut blocks = 0u64;
        for (number, field) in numbers.iter_mut().zip(quarters) {
            let wanted = side(field, "node number")?;
            *number = wanted.try_into().unwrap_or(u32::MAX);
            let Some(child) = self.nodes.get(*number as usize) else {
                refuse!(Malformed, "node {wanted} is not defined")
            };
            if wanted != 0 && child.level + 1 != level {
                refuse!(
                    Malformed,
                    "node {wanted} has level {}, so it is no quarter of level {level}",
                    child.level
                );
            }
            blocks = blocks.saturating_add(child.blocks);
        }
        let blocks = if level <= BLOCK_LEVEL {
            blocks.min(1)
        } else {
            blocks
        };
        Ok(Node {
            level,
            content: Content::Quarters(numbers),
            blocks,
        })
    }

    /// Visits each largest part of `node` that has live cells and is no higher than `level`, with
    /// its top-left corner.
    fn descend(
        &self,
        node: Node,
        (x, y): (i128, i128),
        level: u8,
        visit: &mut impl FnMut(Node, (i128, i128)) -> Result<()>,
    ) -> Result<()> {
        match node.content {
            _ if node.blocks == 0 => Ok(()),
            Content::Quarters(numbers) if node.level > level => {
                let half = 1 << (node.level - 1);
                let corners = [(x, y), (x + half, y), (x, y + half), (x + half, y + half)];
                for (number, corner) in numbers.into_iter().zip(corners) {
                    self.descend(self.nodes[number as usize], corner, level, visit)?;
                }
                Ok(())
            }
            _ => visit(node, (x, y)),
        }
    }

    fn block_rows(&self, block: Node) -> Result<[u64; 64]> {
        let mut words = [0; 64];
        self.descend(block, (0, 0), LEAF_LEVEL, &mut |leaf, (x, y)| {
            if let Content::Leaf(rows) = leaf.content {
                for (word, row) in words[y as usize..].iter_mut().zip(rows) {
                    *word |= u64::from(row) << x;
                }
            }
            Ok(())
        })?;
        Ok(words)
    }
}

impl Decoder for Tree {
    fn origin(&self) -> Origin {
        Origin::Centre
    }

    fn decode(&mut self, _: &mut Input<'_>, _: &Header, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let root = self.nodes[self.nodes.len() - 1];
        let half = (1 << root.level) / 2;
        let narrow = |coordinate: i128| coordinate.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        self.descend(
            root,
            (-half, 1 - half),
            BLOCK_LEVEL,
            &mut |block, (x, top)| {
                for (word, y) in self.block_rows(block)?.into_iter().zip(top..) {
                    canvas.paint(narrow(x), narrow(y), word)?;
                }
                Ok(())
            },
        )
    }
}
