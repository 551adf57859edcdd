//! What the text formats spell alike: numbers, comments, titles, rules, runs and symbols.

pub(crate) mod comments;
pub(crate) mod fields;
pub(crate) mod job_header;
pub(crate) mod numbers;
pub(crate) mod plain_pair;
pub(crate) mod rule;
pub(crate) mod runs;
pub(crate) mod states;
pub(crate) mod symbols;
