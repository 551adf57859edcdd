//! How files state a rule, which may be followed by Golly's grid suffix, as in `B3/S23:T30,20`.

use super::Header;
use super::text::{directive, point, side, strip_key};
use crate::error::{quote, refuse};
use crate::{Edges, Grid, Result, Rule};

/// Takes the rule from a line that gives nothing else, and says whether this is one.
pub(super) fn read_rule_line(line: &[u8], header: &mut Header) -> Result<bool> {
    // With two integers, `#R` is an old way to give a position.
    let standard = directive(line, "#R").filter(|rest| point(rest).is_err());
    let informal = || {
        let start = line.iter().position(|byte| !b"#! \t".contains(byte))?;
        let rest = strip_key(&line[start..], "rule")?.trim_ascii();
        let text = rest
            .strip_prefix(b"=")
            .or(rest.strip_prefix(b":"))
            .unwrap_or(rest)
            .trim_ascii();
        // Prose may begin with the same word.
        let is_rule = String::from_utf8_lossy(text).parse::<Rule>().is_ok();
        (is_rule || rest.starts_with(b"=") || text.contains(&b'/') && !text.contains(&b' '))
            .then_some(text)
    };
    standard
        .or_else(informal)
        .map_or(Ok(false), |text| parse_rule(text, header).map(|()| true))
}

/// Sets the header's rule, and its grid if there is a suffix.
pub(super) fn parse_rule(text: &[u8], header: &mut Header) -> Result<()> {
    let text = String::from_utf8_lossy(text);
    let text = text.trim_matches(|c: char| c.is_whitespace() || ",;\"".contains(c));
    let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
    if !rule.is_empty() && !header.overrules {
        header.rule = Some(rule.parse()?);
    }
    if !suffix.is_empty() {
        header.grid = Some(parse_grid(suffix.trim())?).filter(|&grid| grid != Grid::PLANE);
    }
    Ok(())
}

fn parse_grid(suffix: &str) -> Result<Grid> {
    let mut characters = suffix.chars();
    let (letter, size) = (
        characters.next().map(|c| c.to_ascii_uppercase()),
        characters.as_str(),
    );
    let (width, height) = size.split_once(',').unwrap_or((size, size));
    let topology = match (
        letter,
        side(width.as_bytes(), "width"),
        side(height.as_bytes(), "height"),
    ) {
        (Some('T'), Ok(width), Ok(height)) => {
            return Grid::open_where_zero(width, height, Edges::Wrap);
        }
        (Some('P'), Ok(width), Ok(height)) => {
            return Grid::open_where_zero(width, height, Edges::Dead);
        }
        (Some('T'), ..) if size.contains(['+', '-']) => "shifted torus",
        (Some('K'), ..) => "Klein bottle",
        (Some('C'), ..) => "cross-surface",
        (Some('S'), ..) => "sphere",
        _ => refuse!(
            "bad grid suffix {}: expected one such as T30,20 or P30,20",
            quote(suffix)
        ),
    };
    refuse!(
        "unsupported grid {}: parlife has no {topology}",
        quote(suffix)
    )
}

pub(super) fn format_rule(rule: Rule, grid: Grid) -> String {
    let (width, height) = (grid.x.size().unwrap_or(0), grid.y.size().unwrap_or(0));
    match grid.edges() {
        None => rule.to_string(),
        Some(Edges::Wrap) => format!("{rule}:T{width},{height}"),
        Some(Edges::Dead) => format!("{rule}:P{width},{height}"),
    }
}
