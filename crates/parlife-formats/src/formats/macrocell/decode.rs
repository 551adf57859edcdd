//! Reading a file into a tree.

use std::hint::select_unpredictable;

use parlife_model::quadtree::{
    EMPTY, LEAF_LEVEL, Leaf, MAX_LEVEL, NodeId, Point, Square, TreeBuilder,
};
use parlife_model::{Grid, Quadtree, Result, machine, quote, refuse};

use crate::decode::canvas::Canvas;
use crate::decode::decoder::{Decoder, Opened};
use crate::metadata::header::Header;
use crate::metadata::options::ReadOptions;
use crate::metadata::origin::Origin;
use crate::stream::input::Input;
use crate::syntax::comments::skip_to_signature;
use crate::syntax::fields::{directive, fields, is_blank, strip_key, uncut};
use crate::syntax::numbers::{generations, side};
use crate::syntax::rule::{RuleLines, states_rule};
use crate::syntax::states::is_alive;

const BITMAP_LEVEL: u32 = 3;

pub(crate) fn is_signature(line: &[u8]) -> bool {
    strip_key(line.trim_ascii_start(), "[M2]").is_some()
}

pub(crate) fn open(
    input: &mut Input<'_>,
    mut header: Header,
    options: &ReadOptions,
) -> Result<Opened> {
    if !skip_to_signature(input, is_signature)? {
        refuse!(
            Malformed,
            "the input does not begin with [M2], as a macrocell file does"
        );
    }
    input.skip_line()?;
    let mut nodes = FileNodes::new(options.max_memory.unwrap_or_else(machine::available_memory));
    let mut rule_lines = RuleLines::default();
    while let Some(line) = input.line()?.map(<[u8]>::trim_ascii) {
        match line {
            [b'.' | b'*' | b'$', ..] => {
                nodes.add(Node::Bitmap(BITMAP_LEVEL, read_bitmap(line)?))?
            }
            [b'0'..=b'9', ..] => nodes.add_branch(read_branch(line)?, &header)?,
            _ if let Some(count) = directive(line, "#G") => {
                let count = fields(count).next().unwrap_or_default();
                header.generation = generations(count, "generation")?;
            }
            _ if strip_key(line, "#FRAMES").is_some() => refuse!(
                Unsupported,
                "the file is a timeline of several patterns: save one of them from Golly"
            ),
            _ if is_blank(line) || states_rule(line) => {
                rule_lines.read(input, &mut header)?;
            }
            _ => nodes.add_branch(read_branch(line)?, &header)?,
        }
        input.skip_line()?;
    }
    rule_lines.finish(&mut header)?;
    Ok((header, Box::new(nodes.finish()?)))
}

/// Reads a line such as `.*$..*$***$`, and gives a byte for each row.
fn read_bitmap(line: &[u8]) -> Result<u64> {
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
    Ok(cells)
}

/// Reads a line such as `4 0 0 0 1`: a level, and the numbers of four earlier nodes.
fn read_branch(line: &[u8]) -> Result<[u64; 5]> {
    if let Some(numbers) = read_plain_branch(line) {
        return Ok(numbers);
    }
    let Ok(fields) = <[_; 5]>::try_from(Vec::from_iter(fields(uncut(line)?))) else {
        refuse!(Malformed, "a node needs five integers, not {}", quote(line))
    };
    let mut numbers = [side(fields[0], "level")?; 5];
    for (number, field) in numbers.iter_mut().zip(fields).skip(1) {
        *number = side(field, "node number")?;
    }
    Ok(numbers)
}

/// The same, but quickly, and only as programs write it: digits, with single spaces between.
#[inline]
fn read_plain_branch(mut line: &[u8]) -> Option<[u64; 5]> {
    const MOST_DIGITS: usize = 10;
    let mut numbers = [0; 5];
    for (index, number) in numbers.iter_mut().enumerate() {
        if index > 0 {
            line = line.strip_prefix(b" ")?;
        }
        let mut digits = 0;
        while let [digit @ b'0'..=b'9', rest @ ..] = line
            && digits < MOST_DIGITS
        {
            *number = 10 * *number + u64::from(digit - b'0');
            digits += 1;
            line = rest;
        }
        if digits == 0 {
            return None;
        }
    }
    line.is_empty().then_some(numbers)
}

/// A line of the file.
#[derive(Clone, Copy)]
enum Node {
    /// Its level, which is at most 3, and its cells, a byte a row.
    Bitmap(u32, u64),
    /// Its level, and its number in the tree.
    Built(u32, NodeId),
}

impl Node {
    fn level(self) -> u32 {
        match self {
            Self::Bitmap(level, _) | Self::Built(level, _) => level,
        }
    }

    fn cells(self) -> u64 {
        match self {
            Self::Bitmap(_, cells) => cells,
            Self::Built(..) => 0,
        }
    }

    fn number(self) -> NodeId {
        match self {
            Self::Bitmap(..) => EMPTY,
            Self::Built(_, number) => number,
        }
    }
}

/// The nodes so far, by the file's numbers. Node 0 is empty, on any level, and the last is the root.
struct FileNodes {
    list: Vec<Node>,
    builder: TreeBuilder,
}

impl FileNodes {
    fn new(max_memory: u64) -> Self {
        Self {
            list: vec![Node::Built(0, EMPTY)],
            builder: TreeBuilder::new(max_memory),
        }
    }

    #[inline]
    fn add(&mut self, node: Node) -> Result<()> {
        // The list may be half empty.
        self.builder.reserve(2 * size_of::<Node>())?;
        self.list.push(node);
        Ok(())
    }

    #[inline]
    fn add_branch(&mut self, [level, numbers @ ..]: [u64; 5], header: &Header) -> Result<()> {
        let level = match u32::try_from(level) {
            Ok(level @ 1..=BITMAP_LEVEL) if header.states > 2 => {
                return self.add_small_branch(level, numbers, header);
            }
            Ok(..=BITMAP_LEVEL) => refuse!(
                UnsupportedRule,
                "a node below level 4 belongs to a rule with more than two states"
            ),
            Ok(level @ ..=MAX_LEVEL) => level,
            _ => refuse!(Limit, "the node's level is above the limit of {MAX_LEVEL}"),
        };
        let mut quarters = [self.list[0]; 4];
        for (quarter, number) in quarters.iter_mut().zip(numbers) {
            *quarter = self.quarter(number, level)?;
        }
        let number = match level {
            LEAF_LEVEL => self.builder.add_leaf(join(quarters.map(Node::cells)))?,
            _ => self.builder.add_branch(level, quarters.map(Node::number))?,
        };
        self.add(Node::Built(level, number))
    }

    /// Under a History or Super rule, a file has branches in place of bitmaps. Those on level 1 give
    /// the states of four cells.
    fn add_small_branch(&mut self, level: u32, numbers: [u64; 4], header: &Header) -> Result<()> {
        let half = 1 << (level - 1);
        let mut cells = 0;
        for (number, offset) in numbers.into_iter().zip([0, half, 8 * half, 9 * half]) {
            let quarter = if level == 1 {
                is_alive(
                    number,
                    itoa::Buffer::new().format(number).as_bytes(),
                    header,
                )?
                .into()
            } else {
                self.quarter(number, level)?.cells()
            };
            cells |= quarter << offset;
        }
        self.add(Node::Bitmap(level, cells))
    }

    /// The node that a branch on `level` names.
    #[inline]
    fn quarter(&self, number: u64, level: u32) -> Result<Node> {
        let index = number.try_into().unwrap_or(usize::MAX);
        let Some(&node) = self.list.get(index) else {
            refuse!(Malformed, "node {number} is not defined")
        };
        if number != 0 && node.level() + 1 != level {
            refuse!(
                Malformed,
                "node {number} has level {}, so it is no quarter of level {level}",
                node.level()
            );
        }
        Ok(node)
    }

    /// The tree, on the plane.
    fn finish(mut self) -> Result<Quadtree> {
        let root = self.list.pop().expect("node 0 is there");
        if self.list.iter().any(|node| node.level() >= root.level()) {
            refuse!(
                Malformed,
                "the last node is not the largest, so the file is cut short"
            );
        }
        drop(self.list);
        let centre = Point::centre_of(Grid::PLANE);
        let root = match root {
            Node::Built(level @ LEAF_LEVEL.., number) => Square::around(centre, level, number),
            // A lone bitmap, or no node at all.
            _ => {
                let half = (1 << root.level()) / 2;
                Square {
                    level: LEAF_LEVEL,
                    node: self.builder.add_leaf(join([root.cells(), 0, 0, 0]))?,
                    corner: centre.moved(-half, -half),
                }
            }
        };
        self.builder.finish(root)
    }
}

/// The leaf that four bitmaps make.
#[inline]
fn join(bitmaps: [u64; 4]) -> Leaf {
    let rows = bitmaps.map(u64::to_le_bytes);
    std::array::from_fn(|y| {
        let (west, east) = (rows[y / 8 * 2], rows[y / 8 * 2 + 1]);
        u16::from_le_bytes([west[y % 8], east[y % 8]])
    })
}

/// A file that has been read whole.
impl Decoder for Quadtree {
    fn origin(&self) -> Origin {
        Origin::Centre
    }

    fn tree(&self) -> Option<&Quadtree> {
        Some(self)
    }

    fn decode(&mut self, _: &mut Input<'_>, _: &Header, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let Grid { x, y } = Grid::PLANE;
        self.for_each_span_unsorted(Grid::PLANE.area(), &mut |span| {
            let mut words = span.bits.iter().zip((x.centred(span.x)..).step_by(64));
            words.try_for_each(|(&word, x)| canvas.paint(x, y.centred(span.y), word))
        })
    }
}
