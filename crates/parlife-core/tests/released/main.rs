//! Runs the released examples, and allows the lints that they have come to raise since.

#[allow(clippy::useless_conversion, reason = "populations have become wider")]
#[path = "../released_examples.rs"]
mod examples;
