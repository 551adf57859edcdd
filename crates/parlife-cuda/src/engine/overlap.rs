//! Advancing a block's interior while its halo is on the way.

use parlife_model::engine::Exchange;
use parlife_model::{ErrorKind, Rect, Result};

use super::launcher::Launcher;
use super::store::Store;
use super::subdomain::Subdomain;

/// Small stores in which the sides of a block's border are advanced apart from its interior.
///
/// ```text
///          halo │ border │ as deep again │ the rest of the interior
///    side  ═════╪════════╪═══════════════╡
///    block      ╞════════╪═══════════════╪═══════════════════════
///                 kept      kept from the block's store
///                 from the side's
/// ```
///
/// The whole block is advanced at once with no halo, which spoils its border. Each side was copied
/// out before that, with all of the block that can reach it. When the halo has come, the sides are
/// advanced too, and their borders are copied back.
pub(super) struct Overlap {
    subdomain: Subdomain,
    sides: Vec<Side>,
}

struct Side {
    border: Rect,
    /// The part of the block that the border depends on.
    source: Rect,
    store: Store,
}

impl Overlap {
    /// The sides for a store that holds all of its block, unless they would be much of the work or
    /// do not fit on the card.
    pub(super) fn new(subdomain: Subdomain, block: &Store) -> Result<Option<Self>> {
        if 2 * subdomain.interior().cells() < subdomain.block.cells() {
            return Ok(None);
        }
        let mut sides = Vec::new();
        for border in subdomain.border_sides() {
            let area = subdomain.spread(border, subdomain.halo_depth());
            let store = match block.for_part(area) {
                Err(error) if error.kind() == ErrorKind::DeviceMemory => return Ok(None),
                store => store?,
            };
            let source = area.intersection(subdomain.block);
            sides.push(Side {
                border,
                source: source.expect("the border is in both"),
                store,
            });
        }
        Ok(Some(Self { subdomain, sides }))
    }

    /// Makes a pass that takes no sample, with its exchange.
    pub(super) fn pass(
        &mut self,
        block: &mut Store,
        launcher: &mut Launcher,
        length: u64,
        exchange: &mut dyn Exchange,
    ) -> Result<()> {
        let subdomain = self.subdomain;
        let own_border = subdomain.send_border(block.present(), exchange)?;
        for side in &self.sides {
            side.store.copy_from(block, side.source)?;
        }
        if let Some(frame) = block.present() {
            subdomain.wrap_around(frame)?;
        }
        launcher.advance(block, subdomain.interior(), 0..length, &[])?;

        let halo = subdomain.receive_halo(exchange, own_border)?;
        for side in &mut self.sides {
            if let Some(frame) = side.store.present() {
                subdomain.renew_margin(frame, &halo)?;
            }
            launcher.advance(&mut side.store, side.border, 0..length, &[])?;
            block.copy_from(&side.store, side.border)?;
        }
        Ok(())
    }
}
