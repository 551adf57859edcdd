//! Turning flags into a plan. Whatever can be refused before a run is refused here.

use std::env;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use parlife_core::cluster::Cluster;
use parlife_core::files::Destination;
use parlife_core::formats::Format;
use parlife_core::picture::{Crop, Framing};
use parlife_core::{Axis, Grid, MAX_GENERATIONS, Rect, Settings, engine};
use parlife_cuda::Gpu;

use crate::flags::{ConvertFlags, Device, MachineFlags, OutputFlags};
use crate::input::{Facts, Input};
use crate::output::{Output, is_terminal};
use crate::values::{self, CropFlag};

/// What `run` and `convert` both need.
pub(crate) struct Plan {
    pub(crate) settings: Settings,
    pub(crate) input: Input,
    pub(crate) output: Output,
}

pub(crate) fn convert(flags: &ConvertFlags, cluster: &Cluster) -> Result<Plan> {
    let settings = settings(&flags.machine, cluster)?;
    let input = Input::open(&flags.input, &settings, cluster)?;
    let default = input
        .facts
        .format
        .map_or(Format::Rle, Format::default_conversion);
    let mut output = output(&flags.output, input.facts, default, 0, cluster)?;
    if matches!(output.format, Format::Coords | Format::Matrix) {
        output.cycles = flags.generations.or(input.facts.cycles).unwrap_or(0);
    } else if flags.generations.is_some() {
        bail!(
            "{} has no place for a number of generations: to advance the cells, use run",
            output.format
        );
    }
    Ok(Plan::new(settings, input, output))
}

impl Plan {
    pub(crate) fn new(settings: Settings, input: Input, output: Output) -> Self {
        Self {
            settings: Settings {
                count_births: output.format.shows_births(),
                ..settings
            },
            input,
            output,
        }
    }
}

pub(crate) fn generations(flag: Option<u64>, facts: Facts) -> Result<u64> {
    let generations = flag.or(facts.cycles);
    let generations =
        generations.context("the input does not say how many generations to run: give -g N")?;
    ensure!(
        facts.generation.saturating_add(generations) <= MAX_GENERATIONS,
        "the input is at generation {}, so the run would pass the limit of 2^63 - 1",
        facts.generation
    );
    Ok(generations)
}

pub(crate) fn settings(flags: &MachineFlags, cluster: &Cluster) -> Result<Settings> {
    let default = cluster.settings();
    Ok(Settings {
        threads: or_variable(flags.threads, "OMP_NUM_THREADS", values::openmp_threads)?
            .unwrap_or(default.threads),
        isa: or_variable(flags.isa, "PARLIFE_ISA", values::isa)?.unwrap_or(default.isa),
        max_memory: flags.max_memory.unwrap_or(default.max_memory),
        device: device(flags.device, cluster)?,
        ..default
    })
}

fn device(flag: Device, cluster: &Cluster) -> Result<Option<Arc<dyn engine::Device>>> {
    let wants_gpu = flag == Device::Gpu;
    let on_gpus = cluster.all_reduce(usize::from(wants_gpu), |a, b| a + b);
    ensure!(
        on_gpus == 0 || on_gpus == cluster.ranks(),
        "all ranks must be given the same --device"
    );
    Ok(if wants_gpu {
        Some(Arc::new(Gpu::open(cluster.local_rank())?))
    } else {
        None
    })
}

/// A flag's value, or else that of an environment variable that is not blank.
fn or_variable<T>(flag: Option<T>, name: &str, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    let value = env::var_os(name).unwrap_or_default();
    match value.to_string_lossy().trim() {
        text if flag.is_none() && !text.is_empty() => parse(text)
            .map(Some)
            .with_context(|| format!("{name}={text}")),
        _ => Ok(flag),
    }
}

pub(crate) fn output(
    flags: &OutputFlags,
    facts: Facts,
    default: Format,
    cycles: u64,
    cluster: &Cluster,
) -> Result<Output> {
    let path = flags.output.as_deref();
    path.filter(|_| flags.to.is_none())
        .map(Format::check_path)
        .transpose()?;
    let chosen = flags.to.or(path.and_then(Format::from_path));
    let format = chosen.unwrap_or_else(|| fitting_default(default, facts));
    format.check_writable(facts.grid)?;
    format.check_job(facts.stated_edges, facts.rule)?;

    let framing = Framing {
        crop: crop(flags.crop, facts.grid)?,
        scale: flags.scale,
    };
    if matches!(format, Format::Png | Format::Gif) {
        ensure!(
            !path.is_some_and(Format::is_gzip_path),
            "{format} is compressed already: leave out .gz"
        );
        framing.check(facts.grid, facts.dense.then(|| facts.grid.area()))?;
    } else {
        ensure!(
            framing == Framing::default(),
            "--crop and --scale are for png and gif, not {format}"
        );
    }

    let destination = Destination::open(path, cluster)?;
    if matches!(
        format,
        Format::Png | Format::Gif | Format::Npy | Format::Pbm | Format::Pgm
    ) && is_terminal(&destination)
    {
        bail!("{format} is not for a terminal: give -o FILE, or redirect standard output");
    }
    Ok(Output {
        destination,
        format,
        is_format_chosen: chosen.is_some(),
        framing,
        first_generation: facts.generation,
        cycles,
        animation: None,
    })
}

/// `default`, unless that would spell out a grid which `--size` has made huge.
fn fitting_default(default: Format, facts: Facts) -> Format {
    // `cells` spells out only the part that is alive, which is not known yet.
    if facts.dense || facts.checkpoint.is_some() || default == Format::Cells {
        default
    } else {
        default.unless_huge(facts.grid.area(), 0)
    }
}

fn crop(flag: Option<CropFlag>, grid: Grid) -> Result<Crop> {
    let locate = |axis: Axis, listed: i64| {
        axis.zero()
            .checked_add_signed(listed)
            .with_context(|| format!("the crop starts outside {grid}"))
    };
    Ok(match flag {
        None => Crop::Auto,
        Some(CropFlag::Live) => Crop::Live,
        Some(CropFlag::Area {
            x,
            y,
            size: (width, height),
        }) => Crop::Area(Rect {
            x: locate(grid.x, x)?,
            y: locate(grid.y, y)?,
            width,
            height,
        }),
    })
}
