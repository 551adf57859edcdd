//! Turning flags into the library's options.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use parlife_core::cluster::Cluster;
use parlife_core::{Destination, EngineChoice, Input, MachineOptions, Output, Settings, Source};
use parlife_cuda::Gpu;

use crate::flags::{Device, InputFlags, MachineFlags, OutputFlags};

/// The file at a path, where `-` is standard input.
pub(crate) fn source(path: &Path) -> Source<'static> {
    if path == "-" {
        Source::standard_input()
    } else {
        Source::file(path)
    }
}

/// The file at a path, where `-` is standard output.
pub(crate) fn destination(path: &Path) -> Destination<'static> {
    if path == "-" {
        standard_output()
    } else {
        Destination::file(path).relayed(parlife_mpi::disguises_output())
    }
}

pub(crate) fn standard_output() -> Destination<'static> {
    Destination::standard_output().relayed(parlife_mpi::disguises_output())
}

impl InputFlags {
    pub(crate) fn input(&self, cluster: &Cluster) -> Result<Input<'static>> {
        let seed = self.seed.unwrap_or(0);
        let input = match (self.soup.zip(self.size), &self.path) {
            _ if let Some(root) = &self.haul => Input::haul_soup(root, seed),
            (Some((density, size)), _) => Input::soup(density, size, seed),
            (None, Some(path)) => Input::new(source(path)),
            (None, None) if cluster.is_root() && io::stdin().is_terminal() => {
                bail!("no input: name a file, pipe one in, use --soup, or give - to type one")
            }
            (None, None) => Input::new(Source::standard_input()),
        };
        Ok(input
            .format(self.from)
            .skip(self.skip)
            .alive(self.alive)
            .transpose(self.transpose)
            .size(self.size)
            .edges(self.edges)
            .rule(self.rule))
    }
}

impl OutputFlags {
    pub(crate) fn output(&self) -> Output<'static> {
        let destination = self
            .output
            .as_deref()
            .map_or_else(standard_output, destination);
        Output::new(destination)
            .format(self.to)
            .crop(self.crop)
            .scale(self.scale)
    }
}

impl MachineFlags {
    /// Collective.
    pub(crate) fn settings(&self, cluster: &Cluster) -> Result<Settings> {
        let options = MachineOptions {
            threads: self.threads,
            max_memory: self.max_memory,
            isa: self.isa,
        };
        let mut settings = options.settings(cluster)?;
        settings.engine = self.engine;

        let wants_gpu = self.device == Device::Gpu;
        let on_gpus = cluster.all_reduce(usize::from(wants_gpu), |a, b| a + b);
        ensure!(
            on_gpus == 0 || on_gpus == cluster.ranks(),
            "all ranks must be given the same --device"
        );
        ensure!(
            !(self.engine == EngineChoice::HashLife && wants_gpu),
            "--engine hashlife runs on the processor, so it cannot go with --device gpu"
        );
        if wants_gpu {
            settings.device = Some(Arc::new(Gpu::open(cluster.local_rank())?));
        }
        Ok(settings)
    }
}
