//! `parlife convert`: read cells and write them.

use crate::flags::ConvertFlags;
use crate::plan::{self, Plan};

pub(super) fn convert(flags: &ConvertFlags) -> anyhow::Result<()> {
    // Through a simulation, which sorts the cells, drops repeats and holds them as bits.
    let Plan { settings, input, mut output } = plan::convert(flags)?;
    let simulation = input.load(&settings)?;
    output.observe(&simulation)?;
    output.write(&simulation)?.commit()
}
