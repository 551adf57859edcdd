//! Writing a simulation's cells in the planned format.

use std::io::Write;

use parlife_core::files::{Destination, Written};
use parlife_core::formats::{Description, Format, Writer};
use parlife_core::picture::{self, Animation, Framing, View};
use parlife_core::{Axis, Result, Simulation, SpanSink};

pub(crate) struct Output {
    pub(crate) destination: Destination,
    pub(crate) format: Format,
    /// Whether the user named the format, so that no other may take its place.
    pub(crate) is_format_chosen: bool,
    pub(crate) framing: Framing,
    /// The generation that the input's cells belong to.
    pub(crate) first_generation: u64,
    /// The generations that the file says were run, or asks for.
    pub(crate) cycles: u64,
    /// The frames so far, once there is one.
    pub(crate) animation: Option<Animation>,
}

impl Output {
    /// Takes note of a generation. The one that is written must be the last of them.
    pub(crate) fn observe(&mut self, simulation: &Simulation) -> Result<()> {
        match self.format {
            Format::Gif => self
                .animation
                .get_or_insert_with(|| Animation::new(self.framing))
                .add_frame(simulation),
            _ => Ok(()),
        }
    }

    pub(crate) fn write(mut self, simulation: &Simulation) -> Result<Written> {
        let description = Description {
            grid: simulation.grid(),
            rule: simulation.rule(),
            generation: self.first_generation + simulation.generation(),
            cycles: self.cycles,
            population: if self.format.shows_births() {
                simulation.population()
            } else {
                0
            },
            totals: simulation.totals(),
            bounds: self
                .format
                .needs_bounds()
                .then(|| simulation.bounds())
                .flatten(),
        };
        if self.format == Format::Cells
            && !self.is_format_chosen
            && let Some(bounds) = description.bounds
        {
            self.format = self.format.unless_huge(bounds, simulation.population());
        }
        let is_helping = self.destination.is_nowhere();
        if is_out_of_range(simulation, self.format) && !is_helping {
            crate::say(
                "parlife: cells have moved past 2^60: the result is exact, but cannot be read back",
            );
        }
        let note_scale = |view: View| {
            if !is_helping && self.framing.scale.is_some_and(|scale| scale != view.x) {
                crate::say(&format!(
                    "parlife: the pattern is too large for --scale, and is drawn at {}",
                    view.x
                ));
            }
        };
        self.destination
            .write(|out| match (self.animation, self.format) {
                (Some(_), _) if is_helping => Ok(()),
                (Some(animation), _) => animation.write_gif(out).map(note_scale),
                (None, Format::Png) => {
                    picture::write_png(simulation, self.framing, out).map(note_scale)
                }
                (None, format) if is_helping => give_cells(simulation, format, &mut |_| Ok(())),
                (None, format) => write_cells(simulation, format, &description, out),
            })
    }
}

/// Whether a person reads it as it is written. A launcher may give its ranks a terminal of its own.
pub(crate) fn is_terminal(destination: &Destination) -> bool {
    let is_disguised = destination.is_standard_output() && parlife_mpi::disguises_output();
    destination.is_terminal() && !is_disguised
}

/// Whether the file would give a coordinate above the limit for input. Collective.
fn is_out_of_range(simulation: &Simulation, format: Format) -> bool {
    let grid = simulation.grid();
    let is_beyond = |axis: Axis, ends: [u64; 2]| {
        ends.iter()
            .any(|&end| axis.locate(axis.centred(end)).is_none())
    };
    grid.size().is_none()
        && matches!(
            format,
            Format::Rle | Format::Life105 | Format::Life106 | Format::Pairs
        )
        && simulation.bounds().is_some_and(|bounds| {
            is_beyond(grid.x, [bounds.x, bounds.right() - 1])
                || is_beyond(grid.y, [bounds.y, bounds.bottom() - 1])
        })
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
