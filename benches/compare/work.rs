//! The rows of the table.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use serde_json::Value;

use crate::programs::{
    Finished, PARLIFE, after, bgolly_population, fast_game_of_life, last_report, lifealg, lifelib,
    population, prepare, process, report, run, unchecked,
};
use crate::table::{Probe, Row, Sample, Unit};

type Group = (&'static str, fn() -> Vec<Row>);

pub(crate) const GROUPS: &[Group] = &[
    ("dense", dense),
    ("cores", cores),
    ("gpu", gpu),
    ("jobs", jobs),
    ("patterns", patterns),
    ("long", long_runs),
    ("files", files),
    ("memory", memory),
];

const UPDATES: Unit = Unit::Rate(1e9, "G/s");
const GPU_UPDATES: Unit = Unit::Rate(1e12, "T/s");
const SECONDS: Unit = Unit::Cost(1.0, "s");
const MILLISECONDS: Unit = Unit::Cost(1e-3, "ms");

/// A different soup in each run of the benchmark, so that nothing can be tuned to one.
fn soup(width: u64, height: u64) -> String {
    format!(
        "--soup 0.37 --seed {} --size {width}x{height}",
        std::process::id()
    )
}

fn rate(arguments: String) -> Probe {
    report(PARLIFE, arguments, updates_per_second)
}

fn updates_per_second(report: &Value) -> Option<f64> {
    report["cell_updates_per_second"].as_f64()
}

fn compute_seconds(report: &Value) -> Option<f64> {
    report["seconds"]["compute"].as_f64()
}

/// Soups too young for any tile to sleep.
fn dense() -> Vec<Row> {
    let job = |width, height, generations, options: &str| {
        format!("run {} -g {generations} {options}", soup(width, height))
    };
    let mut rows = Vec::new();
    for (width, height) in [(16384, 16384), (20011, 13007)] {
        let ours = |options| rate(job(width, height, 480, options));
        let row = |what, options| {
            Row::new(
                format!("{width}×{height} soup, {what}"),
                UPDATES,
                ours(options),
            )
        };
        rows.extend([
            row("one thread", "-t 1 --to none")
                .against("lifealg `avx23`", lifealg(width, height, 120, 1)),
            row("two threads", "-t 2 --to none").against("one thread", ours("-t 1 --to none")),
            row("counting births", "-t 1 --to summary")
                .against("not counting", ours("-t 1 --to none")),
        ]);
    }
    let large = |options| job(16384, 16384, 480, options);
    let ranks = report(
        "mpirun",
        format!("-n 2 PARLIFE {}", large("-t 1 --to none")),
        updates_per_second,
    );
    let other_rule = unchecked(rate(large("-t 1 --to none --rule B3568/S12467")));
    let small = |side, generations| {
        Row::new(
            format!("{side}×{side} soup, one thread"),
            UPDATES,
            rate(job(side, side, generations, "-t 1 --to none")),
        )
        .against("lifealg `avx23`", lifealg(side, side, generations, 1))
    };
    rows.extend([
        Row::new(
            "16384×16384 soup, two threads",
            UPDATES,
            rate(large("-t 2 --to none")),
        )
        .against(
            "lifealg `avx23`, two threads",
            lifealg(16384, 16384, 120, 2),
        ),
        Row::new("16384×16384 soup, two ranks", UPDATES, ranks)
            .against("two threads", rate(large("-t 2 --to none"))),
        Row::new("16384×16384 soup, B3568/S12467", UPDATES, other_rule)
            .against("Life", rate(large("-t 1 --to none"))),
        small(2048, 960),
        small(256, 960),
    ]);
    rows
}

/// All of a machine's cores, if it has more than the two that `dense` uses.
fn cores() -> Vec<Row> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let sizes = [(16384, 16384, 480), (40009, 30011, 144)]
        .into_iter()
        .filter(|_| cores > 2);
    let rows = sizes.map(|(width, height, generations)| {
        let job = |threads| {
            format!(
                "run {} -g {generations} -t {threads} --to none",
                soup(width, height)
            )
        };
        Row::new(
            format!("{width}×{height} soup, {cores} threads"),
            UPDATES,
            rate(job(cores)),
        )
        .against("one thread", rate(job(1)))
    });
    rows.collect()
}

fn gpu() -> Vec<Row> {
    if run(PARLIFE, "run --soup 0.5 --size 8 -g 0 --device gpu", None).is_err() {
        eprintln!("There is no GPU that parlife can use, so its rows are left out.");
        return Vec::new();
    }
    let job = |(width, height, generations), options| {
        format!(
            "run {} -g {generations} --device gpu {options}",
            soup(width, height)
        )
    };
    let (large, odd) = ((65536, 65536, 2400), (66001, 64997, 2400));
    let cases = [
        (large, "", "--to none"),
        (large, ", counting births", "--to summary"),
        (odd, "", "--to none"),
        (odd, ", counting births", "--to summary"),
        (odd, ", dead border", "--edges dead --to none"),
        // On an H100, these two are on either side of the change from strips to tiles.
        ((24000, 24000, 10_000), "", "--to none"),
        ((22000, 22000, 10_000), "", "--to none"),
        ((16384, 16384, 10_000), "", "--to none"),
        ((4096, 4096, 10_000), "", "--to none"),
    ];
    let mut rows = Vec::from(
        cases.map(|(size @ (width, height, generations), what, options)| {
            Row::new(
                format!("{width}×{height} soup on the GPU{what}"),
                GPU_UPDATES,
                rate(job(size, options)),
            )
            .against(
                "fast-game-of-life",
                fast_game_of_life(width, height, generations),
            )
        }),
    );
    let other_rule = rate(job(large, "--to none --rule B3568/S12467"));
    let whole = process(PARLIFE, job((65536, 65536, 10_000), ""), None, population);
    rows.extend([
        Row::new(
            "65536×65536 soup on the GPU, B3568/S12467",
            GPU_UPDATES,
            other_rule,
        ),
        Row::new(
            "65536×65536 soup on the GPU, 10,000 generations, whole process",
            SECONDS,
            whole,
        ),
    ]);
    rows
}

/// Whole processes, reading and writing included, except for the soup that settles.
fn jobs() -> Vec<Row> {
    let matrix = || {
        prepare(
            "job.txt",
            &format!("{} --edges dead -g 1000 --to matrix", soup(1990, 1990)),
        )
    };
    let whole = |output: &str| Some(output.to_owned());
    let blinker = || {
        Ok(fs::write(
            "blinker.txt",
            "16\n12\n100\n0, 0\n15, 11\n3, 2\n3, 3\n3, 4\n",
        )?)
    };
    // By way of `cells`, which names no grid, so that the soup lies on the plane as lifelib's does.
    let on_plane = || {
        prepare("soup.cells", &soup(4096, 4096)).and_then(|()| prepare("plane.rle", "soup.cells"))
    };
    let settling = report(
        PARLIFE,
        "run plane.rle -g 30000 -t 1 --to none",
        compute_seconds,
    );
    vec![
        Row::new(
            "`matrix` job, N = 1990, M = 1000",
            MILLISECONDS,
            after(matrix, process(PARLIFE, "run", Some("job.txt"), whole)),
        )
        .against(
            "plain OpenMP",
            process("life-openmp", "", Some("job.txt"), whole),
        ),
        Row::new(
            "`coords` job, 16×12",
            MILLISECONDS,
            after(blinker, process(PARLIFE, "run blinker.txt", None, whole)),
        ),
        Row::new(
            "4096×4096 soup on the plane, 30,000 generations, one thread",
            SECONDS,
            after(on_plane, settling),
        )
        .against("lifelib `upattern`", lifelib("plane.rle", 30000)),
    ]
}

/// Patterns from Golly's collection, on the plane and on one thread, as whole processes.
fn patterns() -> Vec<Row> {
    let folder = std::env::var_os("GOLLY_PATTERNS")
        .map_or("/usr/share/golly/Patterns".into(), PathBuf::from);
    let patterns = [
        ("Methuselahs/acorn.lif", 100_000),
        ("Methuselahs/lidka-predecessor.rle", 60_000),
        ("Methuselahs/ark1.rle", 60_000),
        ("Guns/period-52-glider-gun.rle", 30_000),
        ("Guns/Cordership-gun-p784.rle", 20_000),
        ("Guns/golly-ticker.rle", 10_000),
        ("Breeders/breeder.lif", 6_000),
        ("Breeders/spacefiller.rle", 6_000),
        ("Puffers/puffer-train.rle", 20_000),
        ("Signal-Circuitry/Turing-Machine-3-state.rle", 10_000),
        ("Signal-Circuitry/Unit-Life-Cell-512x512.rle", 50_000),
        ("Miscellaneous/twinprimes.rle", 10_000),
    ];
    let installed = patterns
        .into_iter()
        .map(|(name, count)| (folder.join("Life").join(name), count));
    let rows = installed
        .filter(|(path, _)| path.exists())
        .map(|(path, generations)| {
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let ours = process(
                PARLIFE,
                format!("run {name} -g {generations} -t 1 --to summary"),
                None,
                population,
            );
            let theirs = format!("-a QuickLife -m {generations} -i {generations} {name}");
            let work = format!("`{name}`, {generations} generations");
            Row::new(
                work,
                MILLISECONDS,
                after(move || Ok(fs::copy(&path, &name).map(drop)?), ours),
            )
            .against(
                "bgolly QuickLife",
                process("bgolly", theirs, None, bgolly_population),
            )
        });
    rows.collect()
}

/// The instruments for long runs, on one thread.
fn long_runs() -> Vec<Row> {
    let plain = format!("run {} -g 600 -t 1", soup(8192, 8192));
    let series = [1, 100].map(|every| {
        let ours = rate(format!("{plain} --series series.csv --every {every}"));
        Row::new(
            format!("8192×8192 soup, `--series --every {every}`"),
            UPDATES,
            ours,
        )
        .against("no series", rate(plain.clone()))
    });
    let settling = [512, 4096].map(|side| {
        let job = format!("run {} -t 1", soup(side, side));
        let ours = report(
            PARLIFE,
            format!("{job} -g 1e9 --until-settled"),
            compute_seconds,
        );
        // It takes its length from the report that the run just before it left.
        let plain: Probe = Box::new(move || {
            let settled = last_report()?;
            let length: Option<u64> = [&settled["transient"], &settled["period"]]
                .into_iter()
                .map(Value::as_u64)
                .sum();
            report(
                PARLIFE,
                format!("{job} -g {}", length.context("it did not settle")?),
                compute_seconds,
            )()
        });
        Row::new(
            format!("{side}×{side} soup, `--until-settled`"),
            MILLISECONDS,
            ours,
        )
        .against("a run to transient + period", plain)
    });
    let ensembles = [(64, 20_000), (256, 500)].map(|(side, runs)| {
        Row::new(
            format!("Ensemble of {side}×{side} tori"),
            UPDATES,
            ensemble(side, runs),
        )
        .against("lifealg `avx23`, 256×256", lifealg(256, 256, 200_000, 1))
    });
    [series, settling, ensembles]
        .into_iter()
        .flatten()
        .collect()
}

/// The whole process's cell updates a second, counting each run only up to its transient.
fn ensemble(side: u64, runs: u64) -> Probe {
    let first = u64::from(std::process::id());
    let arguments = format!(
        "ensemble --size {side} --soup 0.37 --seeds {first}..{} -g 1e6 -t 1",
        first + runs - 1
    );
    Box::new(move || {
        Ok(
            run(PARLIFE, &arguments, None)?.map(|Finished { seconds, output }| {
                let transients = output
                    .lines()
                    .filter_map(|row| row.split(',').nth(6)?.parse::<u64>().ok());
                Sample {
                    value: (side * side * transients.sum::<u64>()) as f64 / seconds,
                    result: None,
                }
            }),
        )
    })
}

/// Reading and writing on one thread, between the engine and files in the page cache.
fn files() -> Vec<Row> {
    let mut rows = Vec::new();
    let by_bytes: fn(&Value) -> Option<f64> = |_| Some(16384.0 * 16385.0);
    let by_cells = |report: &Value| report["population"].as_f64();
    let formats = [
        ("matrix", 16384, Unit::Rate(1e9, "GB/s"), by_bytes),
        ("coords", 8192, Unit::Rate(1e6, "M cells/s"), by_cells),
    ];
    for (format, side, unit, amount) in formats {
        for (verb, phase, to) in [("Reading", "read", "none"), ("Writing", "write", format)] {
            let input = move || prepare(format, &format!("{} --to {format}", soup(side, side)));
            let figure =
                move |report: &Value| Some(amount(report)? / report["seconds"][phase].as_f64()?);
            let probe = report(
                PARLIFE,
                format!("run {format} -g 0 -t 1 --to {to} -o /dev/null"),
                figure,
            );
            rows.push(Row::new(
                format!("{verb} `{format}`"),
                unit,
                after(input, probe),
            ));
        }
    }
    for (verb, ours, theirs) in [
        ("Reading", "--to none", ""),
        ("Reading and writing", "-o out.rle", "-o out.rle"),
    ] {
        let input = || prepare("soup.rle", &soup(4096, 4096));
        let ours = after(
            input,
            process(
                PARLIFE,
                format!("convert soup.rle -t 1 {ours}"),
                None,
                |_| None,
            ),
        );
        let theirs = process("bgolly", format!("-m 0 {theirs} soup.rle"), None, |_| None);
        rows.push(
            Row::new(
                format!("{verb} a 4096×4096 soup as RLE"),
                MILLISECONDS,
                ours,
            )
            .against("bgolly", theirs),
        );
    }
    rows
}

fn memory() -> Vec<Row> {
    let peak = |arguments: String| {
        report(PARLIFE, arguments, |report| {
            report["ranks"][0]["peak_memory_bytes"].as_f64()
        })
    };
    let glider = "1000000000000\n1000000000000\n4000\n1, 0\n2, 1\n0, 2\n1, 2\n2, 2\n";
    let vast = after(
        move || Ok(fs::write("vast.txt", glider)?),
        peak("run vast.txt".into()),
    );
    let bits_a_cell = Unit::Cost(65536.0 * 65536.0 / 8.0, "bits a cell");
    vec![
        Row::new(
            "Peak memory, 65536×65536 soup",
            bits_a_cell,
            peak(format!("run {} -g 24", soup(65536, 65536))),
        ),
        Row::new(
            "Peak memory, glider on a 10¹²×10¹² torus",
            Unit::Cost(1e6, "MB"),
            vast,
        ),
    ]
}
