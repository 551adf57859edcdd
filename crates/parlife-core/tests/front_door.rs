//! Inputs, outputs and jobs, as a program uses them. The command's tests cover their options.

use parlife_core::cluster::Cluster;
use parlife_core::job::{Action, Progress};
use parlife_core::{
    Destination, Error, ErrorKind, Format, Input, Job, Output, Region, Result, Settings,
    Simulation, Source,
};

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!";

fn load(input: Input<'_>) -> Result<Simulation> {
    input.load(&Settings::default())
}

fn failure<T>(outcome: Result<T>) -> Error {
    outcome.err().expect("it should fail")
}

fn text_of(life: &Simulation, format: Format) -> Result<String> {
    let mut bytes = Vec::new();
    Output::writer(&mut bytes).format(format).write(life)?;
    Ok(String::from_utf8(bytes).unwrap())
}

#[test]
fn each_fault_of_an_input_has_its_kind() {
    for (text, kind, line) in [
        ("x = 3, y = 3\nb0o!", ErrorKind::Malformed, Some(2)),
        ("XXO\nXOO\n", ErrorKind::Ambiguous, None),
        (
            "x = 1, y = 1, rule = WireWorld\no!",
            ErrorKind::UnsupportedRule,
            Some(1),
        ),
        (
            "x = 1, y = 1, rule = B0/S8\no!",
            ErrorKind::UnsupportedRule,
            None,
        ),
        (
            "x = 1, y = 1, rule = B3/S23:K8,8\no!",
            ErrorKind::Unsupported,
            Some(1),
        ),
        ("8 8 1\n3, 9\n", ErrorKind::OutsideGrid, Some(2)),
        (
            "#Life 1.06\n0 9999999999999999999\n",
            ErrorKind::Limit,
            Some(2),
        ),
        ("parlife checkpoint 1\nshort", ErrorKind::Malformed, None),
        ("parlife checkpoint 3\n", ErrorKind::Unsupported, None),
    ] {
        let error = failure(load(Input::text(text)));
        assert_eq!(error.kind(), kind, "{error}");
        assert!(line.is_none() || error.line() == line, "{error}");
    }

    let cut_gzip = Source::reader(&[0x1F, 0x8B, 8][..]);
    assert_eq!(
        failure(load(Input::new(cut_gzip))).kind(),
        ErrorKind::Malformed
    );
    assert_eq!(
        failure(load(Input::soup(2.0, (8, 8), 0))).kind(),
        ErrorKind::Invalid
    );
    assert_eq!(
        failure(load(Input::soup(0.5, (8, 8), 0).skip(1))).kind(),
        ErrorKind::Invalid
    );
    assert_eq!(
        failure(load(Input::soup(0.5, (1 << 40, 1 << 40), 0))).kind(),
        ErrorKind::Memory
    );
}

#[test]
fn an_error_names_its_file_and_keeps_what_the_system_said() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("job.txt");
    let missing = failure(load(Input::file(&path)));
    assert_eq!(
        missing.io_error().unwrap().kind(),
        std::io::ErrorKind::NotFound
    );

    std::fs::write(&path, "8 8 1\n3, 9\n")?;
    let outside = failure(load(Input::file(&path)));
    assert_eq!((outside.file(), outside.line()), (path.to_str(), Some(2)));
    assert!(outside.cause().starts_with("cell 3, 9 is outside"));
    Ok(())
}

#[test]
fn an_unfit_output_is_refused_and_leaves_no_file() -> Result<()> {
    let life = load(Input::text(GLIDER))?;
    let folder = tempfile::tempdir()?;
    let refusal = |output: Output<'_>| failure(output.write(&life)).kind();
    let file = |name| Output::file(folder.path().join(name));

    assert_eq!(refusal(file("plane.npy")), ErrorKind::UnfitFormat);
    assert_eq!(refusal(file("uncounted.summary")), ErrorKind::UnfitFormat);
    assert_eq!(
        refusal(file("cropped.rle").crop(Region::Live)),
        ErrorKind::Invalid
    );
    assert_eq!(refusal(file("no/folder.rle")), ErrorKind::Io);
    assert_eq!(folder.path().read_dir()?.count(), 0);
    Ok(())
}

#[test]
fn a_saved_file_counts_generations_from_the_one_that_was_loaded() -> Result<()> {
    let mut life = load(Input::text(&format!("#CXRLE Gen=40\n{GLIDER}")))?;
    life.advance(4)?;
    assert_eq!((life.first_generation(), life.generation()), (40, 4));
    assert!(text_of(&life, Format::Rle)?.contains("Gen=44"));
    Ok(())
}

#[test]
fn a_job_counts_births_only_if_that_is_wanted() -> Result<()> {
    let totals = |count_births| -> Result<_> {
        let settings = Settings {
            count_births,
            ..Settings::default()
        };
        let job = Job::new(Input::soup(0.5, (32, 32), 1)).generations(10);
        Ok(job.run(&settings)?.simulation().totals())
    };
    assert!(totals(false)?.is_none());
    assert!(totals(true)?.is_some());
    Ok(())
}

#[test]
fn any_rank_can_stop_a_job_which_then_goes_on_to_the_same_files() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name: &str, extension: &str| folder.path().join(name).with_extension(extension);
    let job = |name| {
        Job::new(Input::soup(0.4, (200, 150), 3))
            .generations(600)
            .every(7)
            .output(Output::file(path(name, "rle")))
            .series(Destination::file(path(name, "csv")))
            .checkpoint(Destination::file(path(name, "ckpt")))
    };
    job("unbroken").run(&Settings::default())?;

    let kinds = Cluster::on_threads(3, |cluster| -> Result<_> {
        let mut observer = |progress: &Progress<'_>| {
            if cluster.rank() == 2 && progress.simulation.generation() > 0 {
                Action::Stop
            } else {
                Action::Continue
            }
        };
        let outcome = job("stopped").run_on(cluster, &cluster.settings(), &mut observer);
        Ok(failure(outcome).kind())
    });
    for kind in kinds {
        assert_eq!(kind?, ErrorKind::Stopped);
    }
    assert!(!path("stopped", "rle").exists());
    let saved = load(Input::file(path("stopped", "ckpt")))?;
    assert!((1..600).contains(&saved.generation()));

    let resume = |cluster: &Cluster| {
        job("stopped")
            .run_on(cluster, &cluster.settings(), &mut ())
            .map(drop)
    };
    for outcome in Cluster::on_threads(2, resume) {
        outcome?;
    }
    for extension in ["rle", "csv"] {
        let read = |name| std::fs::read(path(name, extension));
        assert_eq!(read("stopped")?, read("unbroken")?);
    }
    Ok(())
}
