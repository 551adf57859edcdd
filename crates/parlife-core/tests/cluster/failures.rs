//! A failure on one rank stops them all.

use std::sync::atomic::{AtomicUsize, Ordering};

use parlife_core::cluster::Cluster;
use parlife_core::{EngineChoice, Error, ErrorKind, Result, Rule, Settings, Simulation};

use crate::common::{GLIDER, load_soup, settings, soup, torus};

/// Runs a job that fails on four ranks, and returns each rank's message.
fn failures(job: impl Fn(&Cluster) -> Result<()> + Sync) -> Vec<String> {
    Cluster::on_threads(4, job)
        .into_iter()
        .map(|result| result.unwrap_err().to_string())
        .collect()
}

/// A whole job, in which `trouble` is called between the steps and inside them.
fn troubled_job(cluster: &Cluster, trouble: impl Fn() -> Result<()>) -> Result<()> {
    trouble()?;
    let mut life = Simulation::on(cluster, torus(3000, 3000), Rule::LIFE, &cluster.settings())?;
    trouble()?;
    life.load(|sink| {
        (0..200_000).try_for_each(|index| {
            sink(parlife_core::Span::cell(index % 1999, index / 1999 * 29))
        })?;
        trouble()
    })?;
    trouble()?;
    life.advance(12)?;
    trouble()?;
    life.rebalance()?;
    life.fill(soup())?;
    trouble()?;
    let mut first = true;
    life.for_each_span(life.grid().area(), &mut |_| {
        if std::mem::take(&mut first) {
            trouble()
        } else {
            Ok(())
        }
    })?;
    trouble()
}

#[test]
fn an_error_on_any_rank_at_any_point_stops_them_all() {
    for (culprit, points) in [(0, 8), (1, 6), (3, 6)] {
        for point in 0..points {
            let reached = AtomicUsize::new(0);
            let messages = failures(|cluster| {
                troubled_job(cluster, || {
                    let now = cluster.rank() == culprit
                        && reached.fetch_add(1, Ordering::Relaxed) == point;
                    if now {
                        Err(Error::new(ErrorKind::Invalid, "trouble"))
                    } else {
                        Ok(())
                    }
                })
            });
            let mut expected = vec![format!("rank {culprit}: trouble"); 4];
            expected[culprit] = "trouble".into();
            assert_eq!(messages, expected, "at point {point}");
        }
    }
}

#[test]
fn a_panic_stops_them_all() {
    let messages = failures(|cluster| {
        let mut life = Simulation::on(cluster, torus(100, 100), Rule::LIFE, &settings())?;
        life.set_cells(GLIDER)?;
        life.advance_with_progress(1 << 60, |done| {
            assert!(cluster.rank() != 2 || done < 100, "at {}", "last")
        })
    });
    assert_eq!(messages, ["rank 2: panicked: at last"; 4]);
}

#[test]
fn the_lowest_of_several_failures_is_reported() {
    let messages = failures(|cluster| match cluster.rank() {
        0 | 1 => troubled_job(cluster, || Ok(())),
        rank => Err(Error::new(ErrorKind::Invalid, format!("trouble {rank}"))),
    });
    assert_eq!(
        messages,
        [
            "rank 2: trouble 2",
            "rank 2: trouble 2",
            "trouble 2",
            "trouble 3"
        ]
    );
}

#[test]
fn one_rank_short_of_memory() {
    type Script = fn(&mut Simulation) -> Result<()>;
    let at_the_start: Script = |life| life.fill(soup());
    let while_loading: Script = |life| load_soup(life, life.grid().area());
    let while_growing: Script = |life| {
        life.set_cells([(2000, 2000), (2000, 2001)])?;
        life.advance(3000)
    };
    // In an advance they stop together, and any of them may be the first to say so.
    for (script, cause) in [
        (at_the_start, "rank 2: not enough memory"),
        (while_loading, "rank 2: not enough memory"),
        (while_growing, "not enough memory: more than 390.6 KiB"),
    ] {
        let messages = failures(|cluster| {
            let max_memory = if cluster.rank() == 2 {
                400_000
            } else {
                u64::MAX
            };
            let settings = Settings {
                max_memory,
                ..settings()
            };
            script(&mut Simulation::on(
                cluster,
                torus(4000, 4000),
                "B12/S012345678".parse()?,
                &settings,
            )?)
        });
        assert!(messages[0].contains(cause), "{messages:?}");
    }
}

#[test]
fn ranks_cannot_share_a_grid_on_hashlife() {
    let settings = Settings {
        engine: EngineChoice::HashLife,
        ..settings()
    };
    let messages =
        failures(|cluster| Simulation::on(cluster, torus(99, 99), Rule::LIFE, &settings).map(drop));
    assert!(
        messages
            .iter()
            .any(|message| message.contains("HashLife runs in one process")),
        "{messages:?}"
    );
}
