//! Reading and writing on one thread, between the engine and files in the page cache.

use serde_json::Value;

use crate::probe::{from_report, wall_time};
use crate::row::{Group, MILLISECONDS, Row, Unit, soup};

pub(super) const GROUP: Group = Group {
    name: "files",
    needs: None,
    rows,
};

/// A soup in one of the job formats.
struct JobFile {
    format: &'static str,
    side: u64,
    unit: Unit,
    /// How much is in the file, given the report of a run.
    amount: fn(&Value) -> Option<f64>,
}

const MATRIX: JobFile = JobFile {
    format: "matrix",
    side: 16384,
    unit: Unit::rate("GB/s", 1e9),
    amount: |_| Some(16384.0 * 16385.0),
};

const COORDS: JobFile = JobFile {
    format: "coords",
    side: 8192,
    unit: Unit::rate("M cells/s", 1e6),
    amount: |report| report["population"].as_f64(),
};

fn rows() -> Vec<Row> {
    vec![
        throughput("Reading", MATRIX, "read", "none"),
        throughput("Writing", MATRIX, "write", "matrix"),
        throughput("Reading", COORDS, "read", "none"),
        throughput("Writing", COORDS, "write", "coords"),
        rle("Reading", "--to none", ""),
        rle("Reading and writing", "-o out.rle", "-o out.rle"),
    ]
}

/// The rate of one `phase` of a run that reads `file` and writes the format `result`.
fn throughput(verb: &str, file: JobFile, phase: &'static str, result: &str) -> Row {
    let format = file.format;
    let soup = soup(file.side, file.side);
    let rate = move |report: &Value| {
        let seconds = report["seconds"][phase].as_f64()?;
        Some((file.amount)(report)? / seconds)
    };
    let job = format!("parlife run job.txt -g 0 -t 1 --to {result} -o /dev/null");
    let work = format!("{verb} `{format}`");
    Row::new(work, file.unit, from_report(rate, job))
        .after(format!("parlife convert {soup} --to {format} -o job.txt"))
}

fn rle(verb: &str, our_options: &str, their_options: &str) -> Row {
    let work = format!("{verb} a 4096×4096 soup as RLE");
    let ours = wall_time(format!("parlife convert soup.rle -t 1 {our_options}"));
    let theirs = wall_time(format!("bgolly -m 0 {their_options} soup.rle"));
    Row::new(work, MILLISECONDS, ours)
        .against("bgolly", theirs)
        .after(format!("parlife convert {} -o soup.rle", soup(4096, 4096)))
}
