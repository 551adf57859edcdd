//! How files state a rule, which may be followed by Golly's grid suffix, as in `B3/S23:T30,20`.

use parlife_model::{Edges, Grid, Result, Rule, quote, refuse};

use crate::metadata::header::{Header, RuleSource};
use crate::stream::input::Input;
use crate::syntax::fields::{directive, is_separator, strip_key};
use crate::syntax::numbers::{point, side};

/// After `Rule:`, more words than this are a sentence and not a name.
const LONGEST_NAME: usize = 3;

/// Finds the rule among the lines above the cells.
///
/// A comment such as `!Rule: B36/S23` counts only if the format's own field gives no rule. That
/// field may come later, so the comment is judged at the end.
#[derive(Default)]
pub(crate) struct RuleLines {
    comment: Option<(u64, Mention)>,
}

impl RuleLines {
    /// Takes note of the current line, and says whether it is about the rule.
    pub(crate) fn read(&mut self, input: &mut Input<'_>, header: &mut Header) -> Result<bool> {
        let line = input.line()?.unwrap_or_default();
        // With two integers, `#R` is an old way to give a position.
        if let Some(text) = directive(line, "#R").filter(|rest| point(rest).is_err()) {
            read_rule_field(text, header)?;
            return Ok(true);
        }
        match mention(line) {
            None => Ok(false),
            Some(Mention::InTitle(_)) if self.comment.is_some() => Ok(false),
            Some(mention) => {
                let is_stated = matches!(mention, Mention::Stated(_));
                self.comment = Some((input.line_number(), mention));
                Ok(is_stated)
            }
        }
    }

    /// Judges the comment, now that all lines above the cells have been read.
    pub(crate) fn finish(self, header: &mut Header) -> Result<()> {
        let Some((line, mention)) = self.comment else {
            return Ok(());
        };
        let outcome = match mention {
            _ if header.rule_source == RuleSource::Field => Ok(()),
            Mention::Stated(text) => state_rule(&text, RuleSource::Comment, header),
            Mention::InTitle(_) => mention.check_harmless(header),
        };
        outcome.map_err(|error| error.at_line(line))
    }
}

/// A rule outside the format's own field.
enum Mention {
    /// The line is there to give it.
    Stated(String),
    /// It is part of a title, which may as well be the name of a pattern.
    InTitle(String),
}

impl Mention {
    /// Refuses to pass over a rule that is not the one in force.
    fn check_harmless(&self, header: &Header) -> Result<()> {
        let (Self::Stated(text) | Self::InTitle(text)) = self;
        if header.rule_source == RuleSource::Caller {
            return Ok(());
        }
        let in_force = header.rule.unwrap_or(Rule::LIFE);
        let mut mentioned = *header;
        state_rule(text, RuleSource::Field, &mut mentioned)?;
        let rule = mentioned.rule.unwrap_or(Rule::LIFE);
        if rule != in_force {
            refuse!(
                Ambiguous,
                "{} is a rule, where none is read: give --rule {rule} to use it, \
                 or --rule {in_force} to pass over it",
                quote(text)
            );
        }
        Ok(())
    }
}

/// Refuses to pass over a line that gives a rule, in a place where none is read.
pub(crate) fn check_no_rule(line: &[u8], header: &Header) -> Result<()> {
    match mention(line) {
        Some(mention) if header.rule_source == RuleSource::Comment => {
            mention.check_harmless(header)
        }
        _ => Ok(()),
    }
}

/// Whether a line is there to give a rule.
pub(crate) fn states_rule(line: &[u8]) -> bool {
    matches!(mention(line), Some(Mention::Stated(_)))
}

/// The rule that a comment or a title names, if there is one.
fn mention(line: &[u8]) -> Option<Mention> {
    let line = line.trim_ascii();
    let is_comment = matches!(line, [b'#' | b'!', ..]);
    let after_tag = ["#C ", "#D ", "#R "]
        .iter()
        .find_map(|tag| strip_key(line, tag));
    let text = after_tag.unwrap_or(line);
    let start = text
        .iter()
        .position(|&byte| !b"#!%/".contains(&byte) && !is_separator(byte))?;
    let text = String::from_utf8_lossy(&text[start..]);
    let text = trim(&text);
    let without_note = text.split('(').next().unwrap_or_default().trim_end();

    if let Some(rule) = after_rule_key(text) {
        return Some(Mention::Stated(rule.into()));
    }
    let is_late_field = strip_key(line, "#R ").is_some() && is_rule(text);
    if is_late_field || looks_like_counts(without_note) {
        return Some(Mention::Stated(text.into()));
    }
    if is_comment {
        return None;
    }
    let is_name = text.len() > 3 && text.starts_with(char::is_alphabetic) && is_rule(text);
    let mut words = text.split(|c: char| c.is_whitespace() || "(),;=".contains(c));
    let counts = words.find(|word| looks_like_counts(word));
    let rule = if is_name { Some(text) } else { counts };
    rule.map(|rule| Mention::InTitle(rule.into()))
}

/// What follows `Rule:`, unless the line is prose that begins with the same word.
fn after_rule_key(text: &str) -> Option<&str> {
    let (key, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic())?);
    let key = key.to_ascii_lowercase();
    if !["rule", "rules", "rulestring"].contains(&key.as_str()) {
        return None;
    }
    let has_mark = rest.trim_start().starts_with([':', '=']);
    let value = trim(rest.trim_start().trim_start_matches([':', '=']));
    let without_note = value.split('(').next().unwrap_or_default();
    let words: Vec<_> = without_note.split_whitespace().collect();
    let is_short = has_mark && key != "rules" && words.len() <= LONGEST_NAME;
    (is_short || words.first()?.contains('/') || is_rule(value)).then_some(value)
}

/// Whether a word has the form of `B36/S23`, even with counts that parlife lacks.
fn looks_like_counts(word: &str) -> bool {
    let has_both_letters = word.starts_with(['B', 'b', 'S', 's'])
        && word.contains(['B', 'b'])
        && word.contains(['S', 's']);
    has_both_letters
        && word[1..].starts_with(|c: char| c.is_ascii_digit())
        && !word.contains(' ')
        && (word.contains('/') || is_rule(word))
}

fn is_rule(text: &str) -> bool {
    split_suffix(text).is_ok_and(|(rule, _)| rule.parse::<Rule>().is_ok())
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || ",;\"".contains(c))
}

/// Sets the header's rule from the format's own field, and its grid if there is a suffix.
pub(crate) fn read_rule_field(text: &[u8], header: &mut Header) -> Result<()> {
    state_rule(&String::from_utf8_lossy(text), RuleSource::Field, header)
}

/// Sets the rule unless a stronger source has set it, and the grid if there is a suffix.
fn state_rule(text: &str, source: RuleSource, header: &mut Header) -> Result<()> {
    let (rule, suffix) = match split_suffix(text) {
        Err(_) if header.rule_source == RuleSource::Caller => return Ok(()),
        halves => halves?,
    };
    header.states = header.states.max(Rule::states_in(rule));
    if !rule.is_empty() && header.rule_source <= source {
        header.rule = Some(rule.parse()?);
        header.rule_source = source;
    }
    if !suffix.is_empty() {
        let grid = parse_grid(suffix.trim())?;
        header.grid = (grid != Grid::PLANE).then_some(grid);
    }
    Ok(())
}

/// The rule and the grid suffix, without any note as in `B36/S23 (HighLife)`.
fn split_suffix(text: &str) -> Result<(&str, &str)> {
    let (main, note) = text.split_once('(').unwrap_or((text, ""));
    let note = trim(note).trim_end_matches(')');
    let (rule, suffix) = trim(main).split_once(':').unwrap_or((trim(main), ""));
    match (rule.parse::<Rule>(), note.parse::<Rule>()) {
        (Ok(first), Ok(second)) if first != second => {
            refuse!(
                Ambiguous,
                "{} gives two rules, {first} and {second}",
                quote(trim(text))
            )
        }
        (Ok(_), _) => Ok((rule, suffix)),
        // A name that parlife does not know, explained by its counts.
        (Err(_), Ok(_)) if note.contains('/') && !rule.contains('/') => Ok((note, suffix)),
        // Counts, and then words.
        (Err(_), _) => match rule.split_once(' ') {
            Some((counts, _)) if looks_like_counts(trim(counts)) => Ok((trim(counts), suffix)),
            _ => Ok((rule, suffix)),
        },
    }
}

/// The grid that a suffix such as `T30,20` stands for.
fn parse_grid(suffix: &str) -> Result<Grid> {
    let mut characters = suffix.chars();
    let letter = characters.next().map(|c| c.to_ascii_uppercase());
    let size = characters.as_str();
    let (width, height) = size.split_once(',').unwrap_or((size, size));
    let width = side(width.as_bytes(), "width").ok();
    let height = side(height.as_bytes(), "height").ok();
    let topology = match (letter, width.zip(height)) {
        (Some('T'), Some((width, height))) => {
            return Grid::open_where_zero(width, height, Edges::Wrap);
        }
        (Some('P'), Some((width, height))) => {
            return Grid::open_where_zero(width, height, Edges::Dead);
        }
        (Some('T'), _) if size.contains(['+', '-']) => "shifted torus",
        (Some('K'), _) => "Klein bottle",
        (Some('C'), _) => "cross-surface",
        (Some('S'), _) => "sphere",
        _ => refuse!(
            Malformed,
            "bad grid suffix {}: expected one such as T30,20 or P30,20",
            quote(suffix)
        ),
    };
    refuse!(
        Unsupported,
        "unsupported grid {}: parlife has no {topology}",
        quote(suffix)
    )
}

/// The rule with its grid suffix.
pub(crate) fn format_rule(rule: Rule, grid: Grid) -> String {
    let (width, height) = (grid.x.size().unwrap_or(0), grid.y.size().unwrap_or(0));
    match grid.edges() {
        None | Some(Edges::Unbounded) => rule.to_string(),
        Some(Edges::Wrap) => format!("{rule}:T{width},{height}"),
        Some(Edges::Dead) => format!("{rule}:P{width},{height}"),
    }
}
