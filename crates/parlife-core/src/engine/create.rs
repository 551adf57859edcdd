//! Building the engines that the policy has chosen.

use std::ops::{Deref, DerefMut};

use parlife_cluster::{Cluster, ClusterEngine, Distribution};
use parlife_cpu::tiles::TiledEngine;
use parlife_model::engine::{BlockEngine, Engine};
use parlife_model::{Grid, Rect, Result, Rule, Settings};

use super::adaptive::Adaptive;
use super::form::Form;
use super::policy::{self, Plan};

/// An empty engine for all of `grid` in this process, as a [`Simulation`](crate::Simulation) would have.
pub fn create(grid: Grid, rule: Rule, settings: &Settings) -> Result<Box<dyn Engine>> {
    Ok(match policy::plan(grid, rule, settings)? {
        Plan::Device(device) => device.create(grid, grid.area(), rule, settings)?,
        Plan::Fixed(kind) => Form::new(kind, grid, rule, settings)?.into_engine(),
        Plan::Adaptive(choosers) => Box::new(Adaptive::new(choosers, grid, rule, settings)?),
    })
}

/// An empty engine for all of `grid` on rank 0 of a cluster.
fn create_on_root(grid: Grid, rule: Rule, settings: &Settings) -> Result<Box<dyn Engine>> {
    create(grid, rule, &policy::for_a_cluster(settings))
}

/// An empty engine for `block`, a rectangle of `grid` with at least one cell.
fn create_block(
    grid: Grid,
    block: Rect,
    rule: Rule,
    settings: &Settings,
) -> Result<Box<dyn BlockEngine>> {
    match &settings.device {
        Some(device) => device.create(grid, block, rule, settings),
        None => Ok(Box::new(TiledEngine::new(grid, block, rule, settings)?)),
    }
}

/// The engine of a simulation. A cluster's is told apart because it also has cuts.
pub(crate) enum Holder {
    Process(Box<dyn Engine>),
    Cluster(Box<ClusterEngine>),
}

impl Holder {
    /// An empty grid. Collective.
    pub(crate) fn new(
        cluster: &Cluster,
        grid: Grid,
        rule: Rule,
        settings: &Settings,
    ) -> Result<Self> {
        if cluster.ranks() == 1 {
            return Ok(Self::Process(create(grid, rule, settings)?));
        }
        policy::check_for_a_cluster(settings)?;
        let distribution = if policy::is_worth_cutting(grid, cluster.ranks(), settings) {
            Distribution::Blocks {
                create: create_block,
                in_host_memory: policy::is_in_host_memory(settings),
            }
        } else {
            Distribution::OnRoot(create_on_root)
        };
        let engine = ClusterEngine::new(cluster, grid, rule, settings, distribution)?;
        Ok(Self::Cluster(engine.into()))
    }

    /// An empty grid that takes no memory, to stand in while one engine makes way for the next.
    pub(crate) fn vacant(grid: Grid, settings: &Settings) -> Result<Self> {
        let tiles = TiledEngine::new(grid, grid.area(), Rule::LIFE, settings)?;
        Ok(Self::Process(Box::new(tiles)))
    }

    pub(crate) fn try_clone(&self) -> Result<Self> {
        Ok(match self {
            Self::Process(engine) => Self::Process(engine.copy()?),
            Self::Cluster(engine) => Self::Cluster(engine.try_clone()?.into()),
        })
    }

    /// The engine for this rank's own cells, if it has any.
    pub(crate) fn own(&self) -> Option<&dyn Engine> {
        match self {
            Self::Process(engine) => Some(&**engine),
            Self::Cluster(engine) => engine.own(),
        }
    }
}

impl Deref for Holder {
    type Target = dyn Engine;

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Process(engine) => &**engine,
            Self::Cluster(engine) => &**engine,
        }
    }
}

impl DerefMut for Holder {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Process(engine) => &mut **engine,
            Self::Cluster(engine) => &mut **engine,
        }
    }
}
