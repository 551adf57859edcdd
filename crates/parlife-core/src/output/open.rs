//! Checking an output before a run, and writing it afterwards.

use std::io::Write;

use parlife_cluster::Cluster;
use parlife_formats::picture::{self, Animation, Crop, Framing};
use parlife_formats::{Description, Format, Writer, write_macrocell};
use parlife_model::{Axis, Edges, Grid, Result, Rule, SpanSink, refuse};
use parlife_objects::check_apgcodes;

use super::options::Output;
use crate::files::{OpenDestination, Written};
use crate::input::InputHeader;
use crate::notice::Notice;
use crate::simulation::Simulation;

/// What is known beforehand of the cells that will be written.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    grid: Grid,
    rule: Rule,
    /// The grid's edges, unless they are only the default.
    stated_edges: Option<Edges>,
    /// Whether cells are to be expected all over the grid.
    is_dense: bool,
}

impl From<&InputHeader> for Subject {
    fn from(header: &InputHeader) -> Self {
        Self {
            grid: header.grid,
            rule: header.rule,
            stated_edges: header.stated_edges,
            is_dense: header.is_dense,
        }
    }
}

/// The format of an output that neither names one nor has a known extension.
#[derive(Clone, Copy)]
pub(crate) struct DefaultFormat {
    pub(crate) format: Format,
    /// Whether another takes its place if the live cells turn out to be too far apart for it, or
    /// far too many.
    pub(crate) format_may_change: bool,
}

impl From<Format> for DefaultFormat {
    /// A format that spells out the grid has a size that is known beforehand.
    fn from(format: Format) -> Self {
        Self {
            format,
            format_may_change: format.spells_out_live_cells(),
        }
    }
}

/// An output that has been found writable, in a format that can hold its subject.
pub(crate) struct OpenOutput<'a> {
    pub(crate) destination: OpenDestination<'a>,
    pub(crate) format: Format,
    /// See [`DefaultFormat::format_may_change`].
    pub(crate) format_may_change: bool,
    /// The generations that the file asks for, in place of those that were run.
    generations: Option<u64>,
    framing: Framing,
    /// The frames so far, once there is one.
    animation: Option<Animation>,
}

impl<'a> Output<'a> {
    /// Writes the present generation, and gives whatever a person should be told about the file.
    /// Collective.
    ///
    /// A `listing` or a `summary` needs [`Settings::count_births`](crate::Settings::count_births).
    /// A GIF gets one frame: for more, make this the output of a [`Job`](crate::Job).
    pub fn write(self, simulation: &Simulation) -> Result<Vec<Notice>> {
        let subject = Subject {
            grid: simulation.grid(),
            rule: simulation.rule(),
            stated_edges: simulation.grid().edges(),
            is_dense: false,
        };
        let output = self.open(subject, Format::Rle.into(), simulation.cluster())?;
        output.write_still(simulation)
    }

    /// Refuses whatever could not be written, and changes no file.
    pub(crate) fn open(
        self,
        subject: Subject,
        default: DefaultFormat,
        cluster: &Cluster,
    ) -> Result<OpenOutput<'a>> {
        let chosen = self.chosen_format()?;
        let format = chosen.unwrap_or(default.format);
        format.check_writable(subject.grid)?;
        format.check_job(subject.stated_edges, subject.rule)?;
        if format == Format::Apgcode {
            check_apgcodes(subject.rule)?;
        }
        if self.generations.is_some() && !asks_for_generations(format) {
            refuse!(
                Invalid,
                "{format} has no place for a number of generations: to advance the cells, use run"
            );
        }
        let framing = self.framing(format, subject)?;

        let destination = self.destination.open(cluster)?;
        if format.is_binary() && destination.is_terminal() {
            refuse!(
                Invalid,
                "{format} is not for a terminal: give -o FILE, or redirect standard output"
            );
        }
        Ok(OpenOutput {
            destination,
            format,
            format_may_change: chosen.is_none() && default.format_may_change,
            generations: self.generations,
            framing,
            animation: None,
        })
    }

    fn chosen_format(&self) -> Result<Option<Format>> {
        match (self.format, self.destination.path()) {
            (Some(format), _) => Ok(Some(format)),
            (None, Some(path)) => {
                Format::check_path(path)?;
                Ok(Format::from_path(path))
            }
            (None, None) => Ok(None),
        }
    }

    fn framing(&self, format: Format, subject: Subject) -> Result<Framing> {
        let grid = subject.grid;
        let crop = match self.crop {
            Some(region) => region.on(grid)?,
            None => Crop::Auto,
        };
        let framing = Framing {
            crop,
            scale: self.scale,
        };
        if matches!(format, Format::Png | Format::Gif) {
            if self.destination.path().is_some_and(Format::is_gzip_path) {
                refuse!(Invalid, "{format} is compressed already: leave out .gz");
            }
            framing.check(grid, subject.is_dense.then(|| grid.area()))?;
        } else if framing != Framing::default() {
            refuse!(
                Invalid,
                "--crop and --scale are for png and gif, not {format}"
            );
        }
        Ok(framing)
    }
}

impl OpenOutput<'_> {
    /// Has a `coords` or `matrix` file ask for these generations, unless it was given others.
    pub(crate) fn pass_on_generations(&mut self, generations: Option<u64>) {
        if asks_for_generations(self.format) {
            self.generations = self.generations.or(generations);
        }
    }

    /// Adds the present generation to a GIF. The one that is written must be the last. Collective.
    pub(crate) fn add_frame(&mut self, simulation: &Simulation) -> Result<()> {
        if self.format != Format::Gif {
            return Ok(());
        }
        let animation = self
            .animation
            .get_or_insert_with(|| Animation::new(self.framing));
        animation.add_frame(simulation)
    }

    /// Writes the present generation alone, and puts the file in its place. Collective.
    pub(crate) fn write_still(mut self, simulation: &Simulation) -> Result<Vec<Notice>> {
        self.add_frame(simulation)?;
        let (written, notices) = self.write(simulation)?;
        written.commit()?;
        Ok(notices)
    }

    /// Collective.
    pub(crate) fn write(mut self, simulation: &Simulation) -> Result<(Written, Vec<Notice>)> {
        let description = self.describe(simulation);
        let format = self.final_format(&description)?;

        let mut notices = Vec::new();
        if is_beyond_readable_range(simulation, format) {
            notices.push(Notice::BeyondReadableRange);
        }
        // The other ranks only hand their cells to rank 0.
        let is_helping = self.destination.is_nowhere();
        let mut view = None;
        let written = self.destination.write(|out| {
            match (self.animation, format) {
                (Some(_), _) if is_helping => {}
                (Some(animation), _) => view = Some(animation.write_gif(out)?),
                (None, Format::Png) => {
                    view = Some(picture::write_png(simulation, self.framing, out)?)
                }
                (None, Format::Apgcode) => writeln!(out, "{}", simulation.apgcode()?)?,
                (None, Format::Macrocell) => {
                    let tree = simulation.tree()?;
                    let room = simulation.spare_memory().saturating_sub(tree.memory());
                    write_macrocell(&tree, &description, room, out)?;
                }
                (None, _) if is_helping => give_cells(simulation, format, &mut |_| Ok(()))?,
                (None, _) => write_cells(simulation, format, &description, out)?,
            }
            Ok(())
        })?;
        if let (Some(view), Some(asked)) = (view, self.framing.scale)
            && view.x != asked
        {
            notices.push(Notice::ScaleLowered(view.x));
        }
        if is_helping {
            notices.clear();
        }
        Ok((written, notices))
    }

    /// The format for the cells as they have turned out, if it can hold them.
    fn final_format(&self, description: &Description) -> Result<Format> {
        let Description {
            grid,
            population,
            bounds,
            ..
        } = *description;
        let mut format = self.format;
        if self.format_may_change {
            format = format.unless_vast(grid, population);
            format = format.unless_huge(bounds.unwrap_or_default(), population);
        }
        format.check_population(population)?;
        Ok(format)
    }

    /// Leaves out the figures that the format has no use for, since each takes a look at every cell.
    fn describe(&self, simulation: &Simulation) -> Description {
        let mut description = Description {
            rule: simulation.rule(),
            generation: simulation.first_generation() + simulation.generation(),
            cycles: self.generations.unwrap_or(simulation.generation()),
            ..Description::new(simulation.grid())
        };
        if self.format.shows_births() || self.format.spells_out_live_cells() {
            description.population = simulation.population();
        }
        if self.format.shows_births() {
            description.totals = simulation.totals();
        }
        if self.format.needs_bounds() {
            description.bounds = simulation.bounds();
        }
        description
    }
}

fn asks_for_generations(format: Format) -> bool {
    matches!(format, Format::Coords | Format::Matrix)
}

/// Whether the file would give a coordinate above the limit for input. Collective.
fn is_beyond_readable_range(simulation: &Simulation, format: Format) -> bool {
    let grid = simulation.grid();
    let has_coordinates = matches!(
        format,
        Format::Rle | Format::Life105 | Format::Life106 | Format::Pairs | Format::Macrocell
    );
    if grid.size().is_some() || !has_coordinates {
        return false;
    }
    let Some(bounds) = simulation.bounds() else {
        return false;
    };
    let is_beyond = |axis: Axis, position: u64| axis.locate(axis.centred(position)).is_none();
    is_beyond(grid.x, bounds.x)
        || is_beyond(grid.x, bounds.right() - 1)
        || is_beyond(grid.y, bounds.y)
        || is_beyond(grid.y, bounds.bottom() - 1)
}

fn write_cells(
    simulation: &Simulation,
    format: Format,
    description: &Description,
    out: &mut dyn Write,
) -> Result<()> {
    let mut writer = Writer::new(format, out, description)?;
    give_cells(simulation, format, &mut |span| writer.put(span))?;
    writer.finish()
}

fn give_cells(simulation: &Simulation, format: Format, sink: &mut SpanSink<'_>) -> Result<()> {
    if format.needs_cells() {
        simulation.for_each_span(simulation.grid().area(), sink)
    } else {
        Ok(())
    }
}
