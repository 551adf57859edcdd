//! Judging the outputs of small programs that share no code with parlife.

mod causes;
mod formats;
#[path = "../../examples/test_set/jobs.rs"]
mod jobs;
mod limits;
mod locations;
mod properties;
mod student;

use parlife_check::{Assignment, Terms, Verdict};
use parlife_core::{Input, Settings, Source};

fn assign(job: &str) -> Assignment {
    assign_with(Input::text(job), Terms::default())
}

fn assign_with(job: Input<'_>, terms: Terms) -> Assignment {
    let settings = Settings {
        threads: 1.try_into().unwrap(),
        ..Settings::default()
    };
    Assignment::new(job, terms, &settings).unwrap()
}

fn judge(assignment: &mut Assignment, output: impl AsRef<[u8]>) -> Verdict {
    assignment.judge(Source::reader(output.as_ref())).unwrap()
}
