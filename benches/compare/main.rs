//! Times parlife beside each peer that is on `PATH`, checks that their results agree, and prints a
//! Markdown table. `cargo bench -- WORD` runs only the rows whose group or description has that word.

mod programs;
mod table;
mod work;

use anyhow::Result;

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with("--"))
        .collect();
    let folder = tempfile::tempdir()?;
    std::env::set_current_dir(&folder)?;
    table::print_header();
    for (group, rows) in work::GROUPS {
        for row in rows() {
            if words.is_empty()
                || words
                    .iter()
                    .any(|word| group == word || row.work.contains(word))
            {
                row.measure_and_print()?;
            }
        }
    }
    Ok(())
}
