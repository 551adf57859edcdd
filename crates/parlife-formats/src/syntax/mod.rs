//! What the text formats spell alike: numbers, comments, titles, rules, runs and symbols.

pub(crate) mod comments;
pub(crate) mod rule_text;
pub(crate) mod runs;
pub(crate) mod symbols;
pub(crate) mod text;
