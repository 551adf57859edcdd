//! Writes a test set for a course: small jobs that each aim at one kind of bug, and their answers.
//!
//! ```sh
//! cargo run --release -p parlife-check --example test_set -- coords tests
//! ```

mod jobs;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use parlife_core::{Format, Input, Output, Settings};

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let outcome = match &arguments[..] {
        [format, folder] if format == "coords" => write(Format::Coords, Format::Listing, folder),
        [format, folder] if format == "matrix" => write(Format::Matrix, Format::Rows, folder),
        _ => Err("usage: test_set coords|matrix FOLDER".into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn write(job_format: Format, answer_format: Format, folder: &str) -> Result<(), Box<dyn Error>> {
    let settings = Settings {
        count_births: true,
        ..Settings::default()
    };
    fs::create_dir_all(folder)?;
    for job in jobs::jobs(job_format)? {
        let path = Path::new(folder).join(job.name);
        let text = job.text(job_format);
        fs::write(path.with_extension("job"), &text)?;

        let mut life = Input::text(&text)
            .format(Some(job_format))
            .load(&settings)?;
        life.advance(job.generations)?;
        let answer = Output::file(path.with_extension("answer"));
        answer.format(Some(answer_format)).write(&life)?;
        println!("{:<24}{}", job.name, job.aim);
    }
    Ok(())
}
