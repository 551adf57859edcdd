//! The most memory that a process has had resident.

use crate::probe::{Probe, from_report};
use crate::row::{Group, Row, Unit, soup};

pub(super) const GROUP: Group = Group {
    name: "memory",
    needs: None,
    rows,
};

fn rows() -> Vec<Row> {
    vec![crowded(), vast()]
}

fn crowded() -> Row {
    let unit = Unit::cost("bits a cell", 65536.0 * 65536.0 / 8.0);
    let ours = peak_memory(format!("parlife run {} -g 24", soup(65536, 65536)));
    Row::new("Peak memory, 65536×65536 soup", unit, ours)
}

fn vast() -> Row {
    let work = "Peak memory, glider on a 10¹²×10¹² torus";
    let job = "1000000000000\n1000000000000\n4000\n1, 0\n2, 1\n0, 2\n1, 2\n2, 2\n";
    let ours = peak_memory("parlife run job.txt");
    Row::new(work, Unit::cost("MB", 1e6), ours).with_file("job.txt", job)
}

fn peak_memory(line: impl Into<String>) -> Probe {
    from_report(
        |report| report["ranks"][0]["peak_memory_bytes"].as_f64(),
        line,
    )
}
