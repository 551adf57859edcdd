//! Sharing a machine's cores and memory among the ranks that run on it.

use std::num::NonZeroUsize;

use parlife_model::Settings;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::cluster::Cluster;

/// Where a rank runs.
#[derive(Serialize, Deserialize)]
struct Placement {
    host: Option<String>,
    /// The cores that it is bound to, in the kernel's notation.
    affinity: Option<String>,
}

/// How many ranks, this one included, use the same memory and the same cores.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Sharers {
    memory: u64,
    cores: usize,
}

impl Cluster {
    /// The default settings, with this rank's share of the cores and the memory of its machine.
    /// Collective.
    pub fn settings(&self) -> Settings {
        // Every rank looks at the free memory before any has taken its share.
        let machine = Settings::default();
        if self.ranks == 1 {
            return machine;
        }
        let placements = self.gather(Placement {
            host: sysinfo::System::host_name().ok(),
            affinity: affinity(),
        });
        let sharers = &self.broadcast(placements.as_deref().map(count_sharers))[self.rank];
        Settings {
            threads: NonZeroUsize::new(machine.threads.get() / sharers.cores)
                .unwrap_or(NonZeroUsize::MIN),
            max_memory: machine.max_memory / sharers.memory,
            ..machine
        }
    }

    /// This rank's number among the ranks on its machine, from 0. Collective.
    pub fn local_rank(&self) -> usize {
        let hosts = self.broadcast(self.gather(sysinfo::System::host_name().ok()));
        hosts[..self.rank]
            .iter()
            .filter(|&host| *host == hosts[self.rank])
            .count()
    }
}

/// Launchers bind ranks to a core, to a socket or not at all, so two ranks' sets of cores are
/// either the same or disjoint.
fn count_sharers(placements: &[Placement]) -> Vec<Sharers> {
    let mut on_host = FxHashMap::default();
    let mut on_cores = FxHashMap::default();
    for Placement { host, affinity } in placements {
        *on_host.entry(host).or_insert(0) += 1;
        *on_cores.entry((host, affinity)).or_insert(0) += 1;
    }
    let sharers = |Placement { host, affinity }: &_| Sharers {
        memory: on_host[host],
        cores: on_cores[&(host, affinity)],
    };
    placements.iter().map(sharers).collect()
}

fn affinity() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status
        .lines()
        .find_map(|line| Some(line.strip_prefix("Cpus_allowed_list:")?.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_shared_by_host_and_cores_by_binding() {
        let placements =
            [("a", "0-7"), ("b", "0-7"), ("a", "8-15"), ("a", "0-7")].map(|(host, affinity)| {
                Placement {
                    host: Some(host.into()),
                    affinity: Some(affinity.into()),
                }
            });
        let expected =
            [(3, 2), (1, 1), (3, 1), (3, 2)].map(|(memory, cores)| Sharers { memory, cores });
        assert_eq!(count_sharers(&placements), expected);
    }
}
