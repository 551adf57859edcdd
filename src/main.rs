//! The `parlife` command.

fn main() {}
