//! The command line as it is typed. The doc comments here are the text of `--help`.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use parlife_core::formats::{Alive, Format};
use parlife_core::picture::Scale;
use parlife_core::{Edges, EngineChoice, Isa, Region, Rule, parse};

const EXAMPLES: &str = "\
Examples:
  parlife run job.txt                           do the job that the file describes
  parlife run gun.rle -g 1000 -o gun.png        draw generation 1000
  parlife run --soup 0.5 --size 16384 -g 1e4    simulate a random torus
  parlife convert pattern.mc -o pattern.rle     change a file's format
  parlife watch gun.rle                         look at a run

The same input gives the same bytes on any number of threads and any instruction set.
The exit status is 0 on success, 1 if check finds a difference, and 2 on any error.";

const RUN_EXAMPLES: &str = "\
Examples:
  parlife run job.txt
  parlife run job.txt --edges dead --rule B36/S23 -g 500 --to summary
  parlife run gun.rle -g 1e6 -o later.rle.gz
  parlife run gun.rle -g 300 --every 2 -o gun.gif
  parlife run --soup 0.5 --size 1024 -g 1e6 --until-settled --series soup.csv
  parlife run --soup 0.5 --size 16384x16384 -g 1000 --to none --report -";

const CONVERT_EXAMPLES: &str = "\
Examples:
  parlife convert pattern.mc -o pattern.rle
  parlife convert gun.rle --scale 10 -o gun.png
  parlife convert --soup 0.3 --size 1000x1000 -g 500 --to coords -o job.txt";

const CHECK_EXAMPLES: &str = "\
Examples:
  parlife check job.txt student.txt
  ./life < job.txt | parlife check job.txt - --diff wrong.png
  parlife check job.txt outputs/*.txt --csv marks.csv

The exit status is 0 if every output is right, 1 if any is not, and 2 on any error.";

const ENSEMBLE_EXAMPLES: &str = "\
There is a run for every combination of a rule, a size, a density and a seed. The columns are
rule, width, height, density, seed, settled, transient, period and population. Means and their
standard errors go to standard error.

Examples:
  parlife ensemble --size 256 --soup 0.5 --seeds 1..1000 -g 1e6 -o ash.csv
  parlife ensemble --size 32,64 --soup 0.1,0.3,0.5 --rule B3/S23,B36/S23 --seeds 1..100 -g 1e6";

const IDENTIFY_EXAMPLES: &str = "\
Examples:
  parlife identify ship.rle
  parlife identify acorn.cells --report -
  echo xq4_6frc | parlife identify";

const CENSUS_EXAMPLES: &str = "\
The columns are apgcode, name and count, with the commonest object first. A haul adds first_seed.

Examples:
  parlife census acorn.cells
  parlife census --soup 0.5 --size 1024
  parlife census --haul my-root --seeds 0..99999 -o haul.csv
  parlife convert --haul my-root --seed 42 -o soup.rle";

const WATCH_KEYS: &str = "\
Keys:
  space            run or pause
  .                advance one generation
  [ ]              slower, faster
  arrows, h j k l  pan
  + -              zoom in, zoom out
  f                fit the live cells on the screen
  q                quit

Examples:
  parlife watch gun.rle
  parlife watch --soup 0.3 --size 4096x4096";

#[derive(Parser)]
#[command(bin_name = "parlife", version, about, after_help = EXAMPLES, max_term_width = 100)]
pub(crate) struct Flags {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Advance a pattern or a soup, and write the result
    #[command(after_help = RUN_EXAMPLES)]
    Run(RunFlags),
    /// Rewrite a pattern or a soup in another format
    #[command(after_help = CONVERT_EXAMPLES)]
    Convert(ConvertFlags),
    /// Compare other programs' outputs with the right one, and name their mistakes
    #[command(after_help = CHECK_EXAMPLES)]
    Check(CheckFlags),
    /// Run many soups until they settle, and write a CSV row for each
    #[command(after_help = ENSEMBLE_EXAMPLES)]
    Ensemble(EnsembleFlags),
    /// Say what a pattern is: its period, speed and apgcode, or else its lifespan
    #[command(after_help = IDENTIFY_EXAMPLES)]
    Identify(IdentifyFlags),
    /// Run a pattern or many soups until they are stable, and count the objects
    #[command(after_help = CENSUS_EXAMPLES)]
    Census(CensusFlags),
    /// Look at a run in the terminal
    #[command(after_help = WATCH_KEYS)]
    Watch(WatchFlags),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct RunFlags {
    /// Generations to advance, such as 500, 1e6 or 1_000_000 [default: the file's count]
    #[arg(short, long, value_name = "N", value_parser = parse::generations, allow_negative_numbers = true)]
    pub(crate) generations: Option<u64>,
    #[command(flatten)]
    pub(crate) input: InputFlags,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
    /// Write statistics and timings as JSON; - is standard output, and .gz compresses
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Output")]
    pub(crate) report: Option<PathBuf>,
    /// Write population, births, deaths and activity as CSV, as the run goes
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Long runs")]
    pub(crate) series: Option<PathBuf>,
    /// Generations from one row of the series, or one frame of a gif, to the next [default: 1]
    #[arg(long, value_name = "N", value_parser = parse::interval, help_heading = "Long runs")]
    pub(crate) every: Option<u64>,
    /// Stop at the first generation whose state recurs; -g is the cap
    #[arg(long, help_heading = "Long runs")]
    pub(crate) until_settled: bool,
    /// Save the run here now and then, on a signal and at its end; the same command goes on from it
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Long runs")]
    pub(crate) checkpoint: Option<PathBuf>,
    /// The time from one checkpoint to the next, such as 90s or 1h30m [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = parse::duration, requires = "checkpoint")]
    #[arg(help_heading = "Long runs")]
    pub(crate) checkpoint_every: Option<Duration>,
    #[command(flatten)]
    pub(crate) machine: MachineFlags,
}

#[derive(Args)]
pub(crate) struct ConvertFlags {
    /// The generations that a coords or matrix file is to ask for [default: the file's count, or 0]
    #[arg(short, long, value_name = "N", value_parser = parse::generations, allow_negative_numbers = true)]
    pub(crate) generations: Option<u64>,
    #[command(flatten)]
    pub(crate) input: InputFlags,
    #[command(flatten)]
    pub(crate) output: OutputFlags,
    #[command(flatten)]
    pub(crate) machine: MachineFlags,
}

#[derive(Args)]
#[command(mut_arg("haul", |haul| haul.hide(true)))]
#[command(mut_arg("soup", |soup| soup.hide(true)), mut_arg("seed", |seed| seed.hide(true)))]
#[command(mut_arg("path", |path| path.required(true).index(1).help("The job; - is standard input")))]
pub(crate) struct CheckFlags {
    /// What each program printed for it, which may be gzipped; - is standard input
    #[arg(index = 2, required = true, value_name = "OUTPUT", value_hint = ValueHint::FilePath)]
    pub(crate) outputs: Vec<PathBuf>,
    /// Write a row for each output as CSV; - is standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) csv: Option<PathBuf>,
    /// Draw missing cells blue and extra ones orange; of several outputs, each wrong one gets FILE-N-NAME.png
    #[arg(long, value_name = "FILE.png", value_hint = ValueHint::FilePath)]
    pub(crate) diff: Option<PathBuf>,
    /// Generations that the program was to advance [default: the file's count]
    #[arg(short, long, value_name = "N", value_parser = parse::generations, allow_negative_numbers = true)]
    pub(crate) generations: Option<u64>,
    /// The format that OUTPUT must have, which is otherwise told from its content
    #[arg(long = "as", value_name = "FORMAT", ignore_case = true)]
    #[arg(value_parser = format(|format| format.shows_births() || format.is_readable() && format != Format::Apgcode))]
    pub(crate) format: Option<Format>,
    #[command(flatten)]
    pub(crate) input: InputFlags,
    #[command(flatten)]
    pub(crate) machine: MachineFlags,
}

#[derive(Args)]
pub(crate) struct EnsembleFlags {
    /// The cap: a run has settled if its transient and its period add up to no more
    #[arg(short, long, value_name = "N", value_parser = parse::generations, allow_negative_numbers = true)]
    pub(crate) generations: u64,
    /// A grid's size, or one number for a square; may be repeated or a list
    #[arg(long, value_name = "WxH", value_parser = parse::size, value_delimiter = ',', required = true)]
    pub(crate) size: Vec<(u64, u64)>,
    /// A soup's share of live cells, from 0 to 1; may be repeated or a list
    #[arg(
        long,
        value_name = "DENSITY",
        value_parser = parse::density,
        value_delimiter = ',',
        required = true,
        allow_negative_numbers = true
    )]
    pub(crate) soup: Vec<f64>,
    /// A rule, such as B36/S23 or B2-a/S12; may be repeated or a list
    #[arg(long, value_delimiter = ',', default_value = "B3/S23")]
    pub(crate) rule: Vec<Rule>,
    /// The seeds, with both ends included, or one seed
    #[arg(long, alias = "seed", value_name = "FIRST..LAST", value_parser = parse::seeds, default_value = "0")]
    pub(crate) seeds: RangeInclusive<u64>,
    /// A torus, a border of dead cells, or the unbounded plane
    #[arg(long, value_parser = edges(), default_value = "wrap")]
    pub(crate) edges: Edges,
    /// Write the rows here; .gz compresses. If stopped, the same command goes on from FILE.partial [default: standard output]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) output: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) machine: MachineFlags,
}

#[derive(Args)]
pub(crate) struct IdentifyFlags {
    /// The cap: the most generations to look ahead [default: 1e5, or 1e6 on a bounded grid]
    #[arg(short, long, value_name = "N", value_parser = parse::generations, allow_negative_numbers = true)]
    pub(crate) generations: Option<u64>,
    /// Write the result as JSON too; - writes only that, to standard output
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) report: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) input: InputFlags,
    #[command(flatten)]
    pub(crate) machine: MachineFlags,
}

#[derive(Args)]
#[command(mut_arg("haul", |haul| haul.help("Count the objects of this root's 16x16 soups, as apgsearch seeds them")))]
pub(crate) struct CensusFlags {
    /// The cap: the most generations to run [default: 1e5, or 1e6 on a bounded grid]
    #[arg(short, long, value_name = "N", value_parser = parse::generations, allow_negative_numbers = true)]
    pub(crate) generations: Option<u64>,
    /// A haul's soups, with both ends included
    #[arg(long, value_name = "FIRST..LAST", value_parser = parse::seeds)]
    #[arg(requires = "haul", conflicts_with_all = ["seed", "soup", "path"])]
    pub(crate) seeds: Option<RangeInclusive<u64>>,
    /// Write the CSV here; .gz compresses [default: standard output]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) output: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) input: InputFlags,
    #[command(flatten)]
    pub(crate) machine: MachineFlags,
}

#[derive(Args)]
pub(crate) struct WatchFlags {
    /// Pause after this many generations [default: the file's count, if it has one]
    #[arg(short, long, value_name = "N", value_parser = parse::generations, allow_negative_numbers = true)]
    pub(crate) generations: Option<u64>,
    /// Start paused
    #[arg(long)]
    pub(crate) paused: bool,
    #[command(flatten)]
    pub(crate) input: InputFlags,
    #[command(flatten)]
    pub(crate) machine: MachineFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct InputFlags {
    /// A pattern, a job or a checkpoint, which may be gzipped [default: standard input]
    #[arg(value_name = "INPUT", value_hint = ValueHint::FilePath, help_heading = None::<&str>)]
    pub(crate) path: Option<PathBuf>,
    /// The input's format, which is otherwise told from its content
    #[arg(long, value_name = "FORMAT", value_parser = format(Format::is_readable), ignore_case = true)]
    pub(crate) from: Option<Format>,
    /// Pass over the first N lines, for a header that parlife does not know
    #[arg(long, value_name = "N", value_parser = parse::count, conflicts_with = "soup")]
    pub(crate) skip: Option<u64>,
    /// The live symbol of a picture, such as O or '#'; for an image, black or white
    #[arg(long, value_name = "SYMBOL", conflicts_with = "soup")]
    pub(crate) alive: Option<Alive>,
    /// Swap x and y on reading, for a file that gives the row before the column
    #[arg(long, conflicts_with = "soup")]
    pub(crate) transpose: bool,
    /// Start from a random grid with this share of live cells, from 0 to 1
    #[arg(long, value_name = "DENSITY", conflicts_with_all = ["path", "from"], requires = "size")]
    #[arg(value_parser = parse::density, allow_negative_numbers = true, group = "random")]
    pub(crate) soup: Option<f64>,
    /// Start from one of the 16x16 soups that apgsearch makes of this root
    #[arg(long, value_name = "ROOT", group = "random")]
    #[arg(conflicts_with_all = ["path", "from", "skip", "alive", "transpose"])]
    pub(crate) haul: Option<String>,
    /// Which random grid, or which of a haul's soups [default: 0]
    #[arg(long, value_name = "S", value_parser = parse::count, requires = "random", conflicts_with = "path")]
    pub(crate) seed: Option<u64>,
    /// The grid's size, or one number for a square [default: the file's, or else unbounded]
    #[arg(long, value_name = "WxH", value_parser = parse::size)]
    pub(crate) size: Option<(u64, u64)>,
    /// A torus, a border of dead cells, or the unbounded plane [default: the file's, or else wrap]
    #[arg(long, value_parser = edges())]
    pub(crate) edges: Option<Edges>,
    /// A rule, such as B36/S23, B2-a/S12, B2/S34H or MAP… [default: the file's, or else B3/S23]
    #[arg(long)]
    pub(crate) rule: Option<Rule>,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct OutputFlags {
    /// Write here, in the format that the extension names; .gz compresses [default: standard output]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub(crate) output: Option<PathBuf>,
    /// The result's format, which otherwise follows from the input's
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    #[arg(value_parser = format(Format::is_writable))]
    pub(crate) to: Option<Format>,
    /// Show a rectangle from its top-left cell X,Y, or "live" for just the live cells
    #[arg(long, value_name = "X,Y,WxH", value_parser = parse::crop, allow_hyphen_values = true)]
    #[arg(help_heading = "Pictures")]
    pub(crate) crop: Option<Region>,
    /// Pixels a cell, such as 8 or 1/16 [default: what fits a screen]
    #[arg(long, help_heading = "Pictures")]
    pub(crate) scale: Option<Scale>,
}

#[derive(Args)]
#[command(next_help_heading = "Machine")]
pub(crate) struct MachineFlags {
    /// The most threads to use [default: $OMP_NUM_THREADS, or else one a core]
    #[arg(short, long, value_name = "N", value_parser = parse::threads)]
    pub(crate) threads: Option<NonZeroUsize>,
    /// The most memory for cells, such as 500MB or 4GiB [default: what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse::memory)]
    pub(crate) max_memory: Option<u64>,
    /// The instruction set, such as portable or avx2 [default: $PARLIFE_ISA, or else the fastest]
    #[arg(long, value_name = "NAME", value_parser = parse::isa)]
    pub(crate) isa: Option<Isa>,
    /// How the processor computes. No choice changes a result
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = engine())]
    pub(crate) engine: EngineChoice,
    /// What computes: the processor, or an NVIDIA GPU
    #[arg(long, default_value = "cpu")]
    pub(crate) device: Device,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Device {
    Cpu,
    Gpu,
}

/// The names of edges, listed so that `--help` and completions show them.
fn edges() -> impl TypedValueParser<Value = Edges> {
    let names = [
        PossibleValue::new("wrap").alias("torus"),
        PossibleValue::new("dead"),
        PossibleValue::new("none"),
    ];
    PossibleValuesParser::new(names).try_map(|name| parse::edges(&name))
}

/// The names of engines, listed for the same reason.
fn engine() -> impl TypedValueParser<Value = EngineChoice> {
    PossibleValuesParser::new(["auto", "tiles", "hashlife"]).try_map(|name| parse::engine(&name))
}

/// The name of one of the formats that are `allowed`.
fn format(allowed: fn(Format) -> bool) -> impl TypedValueParser<Value = Format> {
    let names = Format::ALL
        .into_iter()
        .filter(|&format| allowed(format))
        .map(Format::name);
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}
