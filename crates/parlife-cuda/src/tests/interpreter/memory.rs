//! The memory of an interpreted GPU, which refuses what a real one might let pass.

use std::ops::Range;

/// What a kernel or the host did wrong.
pub(super) type Fault = String;

/// Each allocation has this many bits of address to itself, and they are never used again.
const SPACE_BITS: u32 = 40;

/// Allocations start just below a multiple of 2^32, so that addresses computed in 32 bits go wrong.
const START: u64 = (1 << 32) - 256;

/// The smallest access that the kernels make.
const UNIT_BYTES: u64 = 2;

#[derive(Default)]
struct Allocation {
    units: Vec<u16>,
    /// For each unit, the epoch of its last write, or 0 if it has never been written.
    written: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Memory {
    /// Freed ones are empty.
    allocations: Vec<Allocation>,
    /// Counts the operations that a GPU keeps in order. Within one, it keeps none.
    epoch: u32,
}

impl Memory {
    pub(super) fn next_epoch(&mut self) {
        self.epoch += 1;
    }

    pub(super) fn bytes_in_use(&self) -> u64 {
        self.allocations
            .iter()
            .map(|allocation| allocation.units.len() as u64 * UNIT_BYTES)
            .sum()
    }

    pub(super) fn allocate(&mut self, bytes: u64) -> u64 {
        let units = (bytes / UNIT_BYTES) as usize;
        self.allocations.push(Allocation {
            units: vec![0; units],
            written: vec![0; units],
        });
        ((self.allocations.len() as u64 - 1) << SPACE_BITS) + START
    }

    pub(super) fn free(&mut self, address: u64) {
        assert!(
            address % (1 << SPACE_BITS) == START && self.find(address, UNIT_BYTES).is_ok(),
            "a bad free"
        );
        self.allocations[(address >> SPACE_BITS) as usize] = Allocation::default();
    }

    /// The allocation and the units of an access.
    fn find(&mut self, address: u64, bytes: u64) -> Result<(usize, Range<usize>), Fault> {
        if !address.is_multiple_of(bytes) {
            return Err(format!("{bytes} bytes at {address:#x} are misaligned"));
        }
        let index = (address >> SPACE_BITS) as usize;
        let offset = (address % (1 << SPACE_BITS)).checked_sub(START);
        let units = offset
            .map(|offset| (offset / UNIT_BYTES) as usize..((offset + bytes) / UNIT_BYTES) as usize);
        match (self.allocations.get(index), units) {
            (Some(allocation), Some(units)) if units.end <= allocation.units.len() => {
                Ok((index, units))
            }
            _ => Err(format!("{bytes} bytes at {address:#x} are out of bounds")),
        }
    }

    pub(super) fn load(&mut self, address: u64, bytes: u64) -> Result<u128, Fault> {
        let (index, units) = self.find(address, bytes)?;
        let allocation = &self.allocations[index];
        if allocation.written[units.clone()].contains(&0) {
            return Err(format!("{bytes} bytes at {address:#x} are uninitialised"));
        }
        Ok(allocation.units[units]
            .iter()
            .rev()
            .fold(0, |value, &unit| value << 16 | u128::from(unit)))
    }

    /// Two stores to one place in one epoch are a race, unless they are atomic.
    pub(super) fn store(
        &mut self,
        address: u64,
        bytes: u64,
        mut value: u128,
        atomic: bool,
    ) -> Result<(), Fault> {
        let (index, units) = self.find(address, bytes)?;
        let allocation = &mut self.allocations[index];
        for unit in units {
            if std::mem::replace(&mut allocation.written[unit], self.epoch) == self.epoch && !atomic
            {
                return Err(format!("{bytes} bytes at {address:#x} are stored twice"));
            }
            allocation.units[unit] = value as u16;
            value >>= 16;
        }
        Ok(())
    }
}

/// A block's shared memory, which the kernels use sixteen bytes at a time.
pub(super) struct Shared {
    /// Each with the number of barriers before it was stored.
    quads: Vec<Option<(u128, u32)>>,
    barriers: u32,
}

impl Shared {
    pub(super) fn new(bytes: u64) -> Self {
        Self {
            quads: vec![None; bytes as usize / 16],
            barriers: 0,
        }
    }

    pub(super) fn barrier(&mut self) {
        self.barriers += 1;
    }

    /// Any access to what was stored since the last barrier is a race. So is a store to what was
    /// loaded since then, which shows when the warps run in the other order.
    fn find(&mut self, address: u64) -> Result<&mut Option<(u128, u32)>, Fault> {
        match self
            .quads
            .get_mut(address as usize / 16)
            .filter(|_| address.is_multiple_of(16))
        {
            Some(Some((_, barriers))) if *barriers == self.barriers => {
                Err("a race in shared memory".into())
            }
            quad => quad.ok_or_else(|| {
                format!("{address:#x} is misaligned or out of bounds in shared memory")
            }),
        }
    }

    pub(super) fn load(&mut self, address: u64) -> Result<u128, Fault> {
        Ok(self.find(address)?.ok_or("uninitialised shared memory")?.0)
    }

    pub(super) fn store(&mut self, address: u64, value: u128) -> Result<(), Fault> {
        *self.find(address)? = Some((value, self.barriers));
        Ok(())
    }
}
