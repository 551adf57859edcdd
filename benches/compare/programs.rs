//! Running parlife and its peers, and reading what they print.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::table::{Probe, Sample};

pub(crate) const PARLIFE: &str = env!("CARGO_BIN_EXE_parlife");

/// The wall-clock time of a whole process, and its standard output.
pub(crate) struct Finished {
    pub(crate) seconds: f64,
    pub(crate) output: String,
}

/// Runs `program` with space-separated arguments, or gives `None` if it is not installed.
pub(crate) fn run(program: &str, arguments: &str, input: Option<&str>) -> Result<Option<Finished>> {
    let mut command = Command::new(program);
    command.args(
        arguments
            .split_whitespace()
            .map(|word| if word == "PARLIFE" { PARLIFE } else { word }),
    );
    command.stdin(input.map_or(Ok(Stdio::null()), |path| File::open(path).map(Stdio::from))?);
    // Open MPI refuses root without these, and containers often have no other user.
    command.envs([
        ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
        ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ]);
    let start = Instant::now();
    let ended = match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        ended => ended?,
    };
    let seconds = start.elapsed().as_secs_f64();
    ensure!(
        ended.status.success(),
        "{program} {arguments}: {}",
        String::from_utf8_lossy(&ended.stderr)
    );
    Ok(Some(Finished {
        seconds,
        output: String::from_utf8(ended.stdout)?,
    }))
}

/// Has parlife write an input file, unless it is there already.
pub(crate) fn prepare(file: &str, arguments: &str) -> Result<()> {
    if !Path::new(file).exists() {
        run(PARLIFE, &format!("convert {arguments} -o {file}"), None)?;
    }
    Ok(())
}

/// Times a whole process, and takes its result from its output.
pub(crate) fn process(
    program: &'static str,
    arguments: impl Into<String>,
    input: Option<&'static str>,
    result: fn(&str) -> Option<String>,
) -> Probe {
    let arguments = arguments.into();
    Box::new(move || {
        let finished = run(program, &arguments, input)?;
        Ok(finished.map(|finished| Sample {
            value: finished.seconds,
            result: result(&finished.output),
        }))
    })
}

/// Runs parlife, perhaps through a launcher, and takes a figure from its report.
pub(crate) fn report(
    program: &'static str,
    arguments: impl Into<String>,
    figure: impl Fn(&Value) -> Option<f64> + 'static,
) -> Probe {
    let arguments = format!("{} --report report.json", arguments.into());
    Box::new(move || {
        let Some(_) = run(program, &arguments, None)? else {
            return Ok(None);
        };
        let report = last_report()?;
        let value = figure(&report).context("the report lacks a figure")?;
        Ok(Some(Sample {
            value,
            result: Some(report["population"].to_string()),
        }))
    })
}

pub(crate) fn last_report() -> Result<Value> {
    Ok(serde_json::from_slice(&fs::read("report.json")?)?)
}

/// Leaves a probe's result out of the comparison.
pub(crate) fn unchecked(probe: Probe) -> Probe {
    Box::new(move || {
        Ok(probe()?.map(|sample| Sample {
            result: None,
            ..sample
        }))
    })
}

/// Runs `first` before each run of a probe, untimed.
pub(crate) fn after(first: impl Fn() -> Result<()> + 'static, probe: Probe) -> Probe {
    Box::new(move || first().and_then(|()| probe()))
}

/// The word after `label` in some output.
pub(crate) fn word_after<'a>(label: &str, output: &'a str) -> Option<&'a str> {
    output.rsplit_once(label)?.1.split_whitespace().next()
}

/// lifealg's cell updates a second on a soup of its own, after a check that it computes what parlife does.
pub(crate) fn lifealg(width: u64, height: u64, generations: u64, threads: u64) -> Probe {
    // Its threads give right cells only one generation at a time.
    let options = format!(
        "-t {threads} -i {} -m {generations}",
        if threads == 1 { generations } else { 1 }
    );
    Box::new(move || {
        // Its first and last rows are the dead border, and its width is a multiple of 256.
        prepare("check.rle", "--soup 0.4 --size 512x77 --edges dead")?;
        let Some(check) = run(
            "lifealgo",
            &format!("-f check.rle -w 512 -h 79 {options} avx23"),
            None,
        )?
        else {
            return Ok(None);
        };
        let ours = run(
            PARLIFE,
            &format!("run check.rle -g {generations} --to summary"),
            None,
        )?;
        let ours = ours.and_then(|ours| population(&ours.output));
        ensure!(
            word_after("Final pop is", &check.output) == ours.as_deref(),
            "lifealg's population differs"
        );

        let timed = run(
            "lifealgo",
            &format!("-r -w {width} -h {height} {options} avx23"),
            None,
        )?;
        let rate = timed
            .as_ref()
            .and_then(|timed| word_after("cgps", &timed.output))
            .context("no rate")?;
        Ok(Some(Sample {
            value: rate.parse()?,
            result: None,
        }))
    })
}

/// fast-game-of-life's cell updates a second on a soup of its own, after a check that it computes what parlife does.
pub(crate) fn fast_game_of_life(width: u64, height: u64, generations: u64) -> Probe {
    const PEER: &str = "fast-game-of-life";
    let checked = OnceCell::new();
    Box::new(move || {
        // Starting the driver takes longer than most runs, so once is enough.
        if checked.set(()).is_ok() {
            // Its dead border lies at multiples of 32 columns and 480 rows.
            prepare("check.pbm", "--soup 0.4 --size 640x960")?;
            let Some(check) = run(PEER, "100 check.pbm", None)? else {
                return Ok(None);
            };
            let ours = run(
                PARLIFE,
                "run check.pbm --edges dead -g 100 --to summary",
                None,
            )?;
            let ours = ours.and_then(|ours| population(&ours.output));
            ensure!(
                word_after("population", &check.output) == ours.as_deref(),
                "{PEER}'s population differs"
            );
        }
        let Some(timed) = run(PEER, &format!("{generations} {width} {height}"), None)? else {
            return Ok(None);
        };
        let rate = word_after("rate", &timed.output).context("no rate")?;
        Ok(Some(Sample {
            value: rate.parse()?,
            result: None,
        }))
    })
}

/// The seconds that lifelib's tile engine, as lifealg wraps it, takes to advance a pattern.
pub(crate) fn lifelib(file: &str, generations: u64) -> Probe {
    let arguments =
        format!("-f {file} -w 65536 -h 65536 -i {generations} -m {generations} ulifelib");
    Box::new(move || {
        let Some(Finished { output, .. }) = run("lifealgo", &arguments, None)? else {
            return Ok(None);
        };
        let value = word_after("time", &output).context("no time")?.parse()?;
        Ok(Some(Sample {
            value,
            result: word_after("Final pop is", &output).map(String::from),
        }))
    })
}

/// The population in parlife's summary.
pub(crate) fn population(summary: &str) -> Option<String> {
    summary
        .lines()
        .find_map(|line| line.strip_suffix(" cells alive at end"))
        .map(String::from)
}

/// The population on the last line of bgolly's output.
pub(crate) fn bgolly_population(output: &str) -> Option<String> {
    word_after(": ", output).map(|population| population.replace(',', ""))
}
