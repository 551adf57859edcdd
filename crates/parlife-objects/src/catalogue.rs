//! All that is known of the clusters seen so far.

use std::rc::Rc;

use parlife_model::{Result, Rule};
use rustc_hash::FxHashMap;

use crate::apgcode::apgcode;
use crate::ash::Cluster;
use crate::geometry::{Bounds, Cell, make_shape};
use crate::orbit::{find_motion, for_each_phase};
use crate::patch::Patch;
use crate::plane::Plane;
use crate::progress::Progress;
use crate::split::split;
use crate::track::{Motion, Track};

/// A periodic cluster, at a place.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    /// Its number in the catalogue.
    pub(crate) entry: usize,
    /// Where its first cell is.
    pub(crate) origin: Cell,
}

/// One phase and orientation of a periodic cluster.
struct Entry {
    shape: Rc<[Cell]>,
    /// Holds the cells in every generation.
    track: Track,
    /// The objects that it is made of, once they have been asked for.
    species: Option<Vec<usize>>,
}

/// The periodic clusters of one rule that have been seen, by their shapes.
///
/// Finding a cluster's period, its parts and their apgcodes takes thousands of times as long as
/// looking it up, and nearly all ash is made of a few dozen shapes. A *species* is the number of an
/// apgcode.
pub(crate) struct Catalogue {
    rule: Rule,
    /// For running a cluster alone.
    plane: Plane,
    entries: Vec<Entry>,
    entry_of_shape: FxHashMap<Rc<[Cell]>, usize>,
    /// A shortcut for small clusters, whose places count from the corner of the patch.
    sighting_in_patch: FxHashMap<Patch, Sighting>,
    apgcodes: Vec<String>,
    species_of_apgcode: FxHashMap<String, usize>,
}

impl Catalogue {
    pub(crate) fn new(rule: Rule, plane: Plane) -> Self {
        Self {
            rule,
            plane,
            entries: Vec::new(),
            entry_of_shape: FxHashMap::default(),
            sighting_in_patch: FxHashMap::default(),
            apgcodes: Vec::new(),
            species_of_apgcode: FxHashMap::default(),
        }
    }

    /// Limits what a cluster may take while it is run alone.
    pub(crate) fn set_max_memory(&mut self, bytes: u64) {
        self.plane.set_max_memory(bytes);
    }

    /// Looks a cluster up, and gives `None` unless it repeats within `longest_period` generations.
    #[inline]
    pub(crate) fn look_up_cluster(
        &mut self,
        cluster: Cluster<'_>,
        longest_period: u64,
        progress: &mut Progress<'_, '_>,
    ) -> Result<Option<Sighting>> {
        progress.add_work(1)?;
        let (corner, patch) = match cluster {
            Cluster::Small { corner, patch } => (corner, patch),
            Cluster::Large(cells) => return self.look_up(cells, longest_period, progress),
        };
        let in_patch = match self.sighting_in_patch.get(&patch) {
            Some(&known) if self.motion(known.entry).period <= longest_period => Some(known),
            _ => {
                let found = self.look_up(&mut patch.cells(), longest_period, progress)?;
                self.sighting_in_patch
                    .extend(found.map(|found| (patch, found)));
                found
            }
        };
        Ok(in_patch.map(|Sighting { entry, origin }| Sighting {
            entry,
            origin: origin + corner,
        }))
    }

    /// The same for any cells, which are left as their shape.
    pub(crate) fn look_up(
        &mut self,
        cells: &mut [Cell],
        longest_period: u64,
        progress: &mut Progress<'_, '_>,
    ) -> Result<Option<Sighting>> {
        let origin = make_shape(cells);
        let entry = match self.entry_of_shape.get(&*cells) {
            Some(&entry) => entry,
            None => match find_motion(&mut self.plane, cells, longest_period, progress)? {
                Some(motion) => self.add(cells, motion, progress)?,
                None => return Ok(None),
            },
        };
        Ok((self.motion(entry).period <= longest_period).then_some(Sighting { entry, origin }))
    }

    fn add(
        &mut self,
        shape: &[Cell],
        motion: Motion,
        progress: &mut Progress<'_, '_>,
    ) -> Result<usize> {
        let mut swept = Bounds::around(shape);
        for_each_phase(&mut self.plane, shape, motion.period, progress, |phase| {
            swept = swept.union(Bounds::around(phase));
        })?;
        // The box slides while a period goes by, so it needs room behind.
        let bounds = swept.union(swept.moved(Cell::ZERO - motion.displacement));
        let shape: Rc<[Cell]> = shape.into();
        self.entry_of_shape
            .insert(shape.clone(), self.entries.len());
        self.entries.push(Entry {
            shape,
            track: Track { bounds, motion },
            species: None,
        });
        Ok(self.entries.len() - 1)
    }

    pub(crate) fn motion(&self, entry: usize) -> Motion {
        self.entries[entry].track.motion
    }

    /// A box that holds the cluster from now on.
    pub(crate) fn track(&self, sighting: Sighting) -> Track {
        let track = self.entries[sighting.entry].track;
        Track {
            bounds: track.bounds.moved(sighting.origin),
            ..track
        }
    }

    /// The cells of each phase.
    pub(crate) fn phases(
        &mut self,
        entry: usize,
        progress: &mut Progress<'_, '_>,
    ) -> Result<Vec<Vec<Cell>>> {
        let Entry { shape, track, .. } = &self.entries[entry];
        let phase_bytes = size_of_val(&**shape) as u64;
        self.plane
            .check_room(phase_bytes.saturating_mul(track.motion.period))?;
        let mut phases = Vec::new();
        for_each_phase(
            &mut self.plane,
            shape,
            track.motion.period,
            progress,
            |phase| {
                phases.push(phase.to_vec());
            },
        )?;
        Ok(phases)
    }

    /// The species of each object in a cluster.
    #[inline]
    pub(crate) fn species(
        &mut self,
        entry: usize,
        progress: &mut Progress<'_, '_>,
    ) -> Result<&[usize]> {
        if self.entries[entry].species.is_none() {
            self.entries[entry].species = Some(self.take_apart(entry, progress)?);
        }
        Ok(self.entries[entry].species.as_deref().unwrap_or_default())
    }

    fn take_apart(&mut self, whole: usize, progress: &mut Progress<'_, '_>) -> Result<Vec<usize>> {
        let mut all = Vec::new();
        let mut pending = vec![whole];
        while let Some(entry) = pending.pop() {
            let Entry {
                shape,
                track,
                species,
            } = &self.entries[entry];
            let motion = track.motion;
            if let Some(species) = species {
                all.extend(species);
            } else if let Some(parts) = split(&mut self.plane, &self.rule, shape, motion, progress)?
            {
                for mut part in parts {
                    let sighting = self.look_up(&mut part, motion.period, progress)?;
                    pending.push(sighting.expect("a part repeats with the whole").entry);
                }
            } else {
                let apgcode = apgcode(&mut self.plane, shape, motion, progress)?;
                let species = self.species_of(&apgcode);
                self.entries[entry].species = Some(vec![species]);
                all.push(species);
            }
        }
        Ok(all)
    }

    pub(crate) fn species_of(&mut self, apgcode: &str) -> usize {
        if let Some(&species) = self.species_of_apgcode.get(apgcode) {
            return species;
        }
        self.species_of_apgcode
            .insert(apgcode.into(), self.apgcodes.len());
        self.apgcodes.push(apgcode.into());
        self.apgcodes.len() - 1
    }

    pub(crate) fn apgcode(&self, species: usize) -> &str {
        &self.apgcodes[species]
    }

    /// Starts afresh if it has grown large, as it slowly does in a long haul.
    pub(crate) fn forget_if_large(&mut self) {
        const MOST_ENTRIES: usize = 1 << 16;

        if self.entries.len() > MOST_ENTRIES {
            self.entries.clear();
            self.entry_of_shape.clear();
            self.sighting_in_patch.clear();
            self.apgcodes.clear();
            self.species_of_apgcode.clear();
        }
    }
}
