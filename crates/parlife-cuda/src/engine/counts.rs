//! Counting on the card, with few waits for the results.

use parlife_model::Result;
use parlife_model::engine::{Sample, Tally};

use crate::card::{Buffer, Card};
use crate::kernels::advance::COUNTERS;

/// The most launches between downloads. They cannot count to 2^64.
const LAUNCHES: usize = 256;

const SLOT_BYTES: u64 = 8 * COUNTERS as u64;

/// A row of slots on the card. Launches add to the same slot until one of them takes a sample.
pub(super) struct Counts {
    slots: Buffer,
    /// The launches and the samples since the last download.
    launches: usize,
    samples: usize,
    tally: Tally,
}

impl Counts {
    pub(super) fn new(card: &Card) -> Result<Self> {
        let slots = card.allocate((LAUNCHES as u64 + 1) * SLOT_BYTES)?;
        Ok(Self {
            slots,
            launches: 0,
            samples: 0,
            tally: Tally::default(),
        })
    }

    /// The address of the counters for the next launch.
    pub(super) fn slot(&mut self, takes_sample: bool) -> Result<u64> {
        if self.launches == LAUNCHES {
            self.download()?;
        }
        let address = self.slots.address + self.samples as u64 * SLOT_BYTES;
        self.launches += 1;
        if takes_sample {
            self.samples += 1;
        }
        Ok(address)
    }

    fn download(&mut self) -> Result<()> {
        let mut slots = vec![[0; COUNTERS]; self.samples + 1];
        self.slots.download(slots.as_flattened_mut())?;
        self.slots.zero(slots.len() as u64 * SLOT_BYTES)?;
        for (index, [births, population, activity]) in slots.into_iter().enumerate() {
            self.tally.births += u128::from(births);
            if index < self.samples {
                self.tally.samples.push(Sample {
                    population: population.into(),
                    births: self.tally.births,
                    activity: activity.into(),
                });
            }
        }
        self.launches = 0;
        self.samples = 0;
        Ok(())
    }

    /// All that was counted since the last call.
    pub(super) fn take(&mut self) -> Result<Tally> {
        self.download()?;
        Ok(std::mem::take(&mut self.tally))
    }
}
