//! Counting on the card, with few waits for the results.

use parlife_model::Result;
use parlife_model::engine::{Sample, Tally};

use crate::card::{Buffer, Card};
use crate::kernels::COUNTERS;

/// The most launches between downloads. They cannot count to 2^64.
const LAUNCHES: usize = 256;

const SLOT_BYTES: u64 = 8 * COUNTERS as u64;

/// A row of slots on the card. Launches add to the same slot until one of them takes a census.
pub(super) struct Counts {
    slots: Buffer,
    /// The launches and the censuses since the last download.
    launches: usize,
    censuses: usize,
    tally: Tally,
}

impl Counts {
    pub(super) fn new(card: &Card) -> Result<Self> {
        let slots = card.allocate((LAUNCHES as u64 + 1) * SLOT_BYTES)?;
        Ok(Self {
            slots,
            launches: 0,
            censuses: 0,
            tally: Tally::default(),
        })
    }

    /// The address of the counters for the next launch.
    pub(super) fn slot(&mut self, takes_census: bool) -> Result<u64> {
        if self.launches == LAUNCHES {
            self.download()?;
        }
        let address = self.slots.address + self.censuses as u64 * SLOT_BYTES;
        self.launches += 1;
        self.censuses += usize::from(takes_census);
        Ok(address)
    }

    fn download(&mut self) -> Result<()> {
        let mut slots = vec![[0; COUNTERS]; self.censuses + 1];
        self.slots.download(slots.as_flattened_mut())?;
        self.slots.zero(slots.len() as u64 * SLOT_BYTES)?;
        for (index, [births, population, activity]) in slots.into_iter().enumerate() {
            self.tally.births += u128::from(births);
            if index < self.censuses {
                self.tally.samples.push(Sample {
                    population: population.into(),
                    births: self.tally.births,
                    activity: activity.into(),
                });
            }
        }
        (self.launches, self.censuses) = (0, 0);
        Ok(())
    }

    /// All that was counted since the last call.
    pub(super) fn take(&mut self) -> Result<Tally> {
        self.download()?;
        Ok(std::mem::take(&mut self.tally))
    }
}
