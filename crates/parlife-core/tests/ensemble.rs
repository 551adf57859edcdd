//! Holds ensembles to the cell-by-cell reference, on every instruction set of this machine and on
//! any number of threads and ranks.

use std::collections::HashMap;
use std::num::NonZeroUsize;

use parlife_core::cluster::Cluster;
use parlife_core::ensemble::{Conditions, Ensemble, Fate, Outcome};
use parlife_core::reference::Reference;
use parlife_core::{Cycle, Edges, ErrorKind, Grid, Isa, Result, Rule, Settings, Simulation, Soup};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn settings(isa: Isa, threads: usize) -> Settings {
    Settings {
        isa,
        threads: NonZeroUsize::new(threads).unwrap(),
        max_memory: 1 << 30,
        ..Settings::default()
    }
}

fn life(size: (u64, u64), seeds: u64, cap: u64) -> Ensemble {
    let (rules, sizes, densities) = (vec![Rule::LIFE], vec![size], vec![0.4]);
    Ensemble {
        rules,
        sizes,
        edges: Edges::Wrap,
        densities,
        seeds: 1..=seeds,
        cap,
    }
}

fn outcomes(ensemble: &Ensemble, cluster: &Cluster, settings: &Settings) -> Result<Vec<Outcome>> {
    let mut all = Vec::new();
    ensemble.run(cluster, settings, |some| {
        all.extend(some);
        Ok(())
    })?;
    Ok(all)
}

/// The definition: remember every state until one comes again.
fn by_definition(
    ensemble: &Ensemble,
    &Outcome {
        conditions, seed, ..
    }: &Outcome,
) -> Fate {
    let Conditions {
        rule,
        size: (width, height),
        density,
    } = conditions;
    let mut reference = Reference::new(width, height, ensemble.edges, rule);
    reference.fill(Soup::new(density, seed).unwrap());
    let mut seen = HashMap::new();
    loop {
        let (generation, cells) = (seen.len() as u64, reference.cells());
        let population = cells.len() as u64;
        let cycle = seen.insert(cells, generation).map(|transient| Cycle {
            transient,
            period: generation - transient,
        });
        if cycle.is_some() || generation == ensemble.cap {
            return Fate { cycle, population };
        }
        reference.advance(1);
    }
}

/// Checks every run on every instruction set, and returns the outcomes.
fn check(ensemble: &Ensemble) -> Vec<Outcome> {
    let on = |isa| outcomes(ensemble, &Cluster::solo(), &settings(isa, 1)).unwrap();
    let first = on(Isa::best());
    assert_eq!(first.len() as u64, ensemble.runs().unwrap());
    for outcome in &first {
        assert_eq!(
            outcome.fate,
            by_definition(ensemble, outcome),
            "seed {} of {ensemble:?}",
            outcome.seed
        );
    }
    for isa in Isa::available() {
        assert_eq!(on(isa), first, "{} on {ensemble:?}", isa.name());
    }
    first
}

fn any_rule() -> impl Strategy<Value = Rule> {
    prop_oneof![
        Just(Rule::LIFE),
        any::<(u16, u16)>().prop_map(|(b, s)| Rule::from_masks(b, s))
    ]
}

fn any_edges() -> impl Strategy<Value = Edges> {
    prop_oneof![Just(Edges::Wrap), Just(Edges::Dead)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_small_size_steps_like_the_reference(
        width in prop_oneof![1..330u64, (1..5u64).prop_map(|planes| 64 * planes)],
        height in 1..42u64,
        (rule, edges, cap) in (any_rule(), any_edges(), 0..24u64),
    ) {
        check(&Ensemble { rules: vec![rule], edges, ..life((width, height), 2, cap) });
    }

    #[test]
    fn any_rule_settles_like_the_reference(
        size in (1..9u64, 1..9u64),
        (rule, edges, cap) in (any_rule(), any_edges(), prop_oneof![0..100u64, 0..3000u64]),
    ) {
        check(&Ensemble { rules: vec![rule], edges, densities: vec![0.0, 0.4, 1.0], ..life(size, 2, cap) });
    }
}

/// Checks a run that settles, with caps around the one at which it just does.
fn check_around_its_end(ensemble: &Ensemble, &Outcome { seed, fate, .. }: &Outcome) {
    let Cycle { transient, period } = fate.cycle.unwrap();
    for cap in transient + period - 1..=transient + period + 1 {
        let outcome = check(&Ensemble {
            seeds: seed..=seed,
            cap,
            ..ensemble.clone()
        })[0];
        assert_eq!(outcome.fate.cycle.is_some(), transient + period <= cap);
    }
}

#[test]
fn gliders_circle_a_torus() {
    for (size, period) in [((8, 8), 32), ((9, 11), 396), ((19, 17), 1292)] {
        let ensemble = life(size, 2000, 100_000);
        let all = outcomes(&ensemble, &Cluster::solo(), &settings(Isa::best(), 1)).unwrap();
        let gliders = all
            .iter()
            .filter(|outcome| outcome.fate.cycle.unwrap().period == period);
        assert_eq!(
            gliders
                .take(3)
                .map(|glider| check_around_its_end(&ensemble, glider))
                .count(),
            3
        );
    }
}

#[test]
fn transients_outlast_the_thinning_of_snapshots() {
    let ensemble = life((32, 32), 20_000, 100_000);
    let all = outcomes(&ensemble, &Cluster::solo(), &settings(Isa::best(), 2)).unwrap();
    let longest = all
        .iter()
        .max_by_key(|outcome| outcome.fate.cycle.unwrap().transient)
        .unwrap();
    assert!(longest.fate.cycle.unwrap().transient > 2048);
    check_around_its_end(&ensemble, longest);
}

#[test]
fn long_odd_periods_are_exact() {
    // The replicator rule is linear, which gives it periods such as 2^k - 1.
    let ensemble = Ensemble {
        rules: vec!["B1357/S1357".parse().unwrap()],
        ..life((23, 1), 3, 100_000)
    };
    for outcome in check(&ensemble) {
        assert!(
            outcome
                .fate
                .cycle
                .is_some_and(|cycle| cycle.period % 2 == 1 && cycle.period > 1000)
        );
        check_around_its_end(&ensemble, &outcome);
    }
}

#[test]
fn small_and_large_grids_give_what_a_simulation_gives() {
    let sizes = vec![(64, 64), (256, 256), (100, 70), (3, 50_000)];
    for edges in [Edges::Wrap, Edges::Dead] {
        let ensemble = Ensemble {
            sizes: sizes.clone(),
            edges,
            ..life((1, 1), 2, 4000)
        };
        let settings = settings(Isa::best(), 2);
        for Outcome {
            conditions,
            seed,
            fate,
        } in outcomes(&ensemble, &Cluster::solo(), &settings).unwrap()
        {
            let grid = Grid::new(conditions.size.0, conditions.size.1, edges).unwrap();
            let mut simulation = Simulation::new(grid, Rule::LIFE, &settings).unwrap();
            simulation
                .fill(Soup::new(conditions.density, seed).unwrap())
                .unwrap();
            let cycle = simulation.advance_until_settled(ensemble.cap).unwrap();
            assert_eq!(
                fate,
                Fate {
                    cycle,
                    population: simulation.population() as u64
                },
                "{grid}, seed {seed}"
            );
        }
    }
}

#[test]
fn the_order_is_the_same_on_any_threads_and_ranks() {
    let ensemble = Ensemble {
        rules: vec![Rule::LIFE, "B2/S".parse().unwrap()],
        sizes: vec![(40, 30), (7, 9)],
        densities: vec![0.5, 0.2, 0.3],
        seeds: u64::MAX - 49..=u64::MAX,
        ..life((1, 1), 1, 500)
    };
    let alone = outcomes(&ensemble, &Cluster::solo(), &settings(Isa::best(), 1)).unwrap();
    let mut runs = alone
        .iter()
        .map(|outcome| (outcome.conditions, outcome.seed));
    for &rule in &ensemble.rules {
        for &size in &ensemble.sizes {
            for &density in &ensemble.densities {
                let conditions = Conditions {
                    rule,
                    size,
                    density,
                };
                assert!(
                    runs.by_ref()
                        .take(50)
                        .eq(ensemble.seeds.clone().map(|seed| (conditions, seed)))
                );
            }
        }
    }
    for (ranks, threads) in [(1, 5), (2, 1), (4, 3)] {
        let job = |cluster: &Cluster| outcomes(&ensemble, cluster, &settings(Isa::best(), threads));
        assert_eq!(Cluster::on_threads(ranks, job).remove(0).unwrap(), alone);
    }
}

#[test]
fn a_grid_that_cannot_fit_is_refused_before_any_run() {
    let ensemble = Ensemble {
        sizes: vec![(8, 8), (1 << 60, 1 << 60)],
        ..life((1, 1), 1, 10)
    };
    let outcome = ensemble.run(&Cluster::solo(), &settings(Isa::best(), 1), |_| {
        panic!("a run was made")
    });
    assert!(matches!(outcome, Err(error) if error.kind() == ErrorKind::Memory));
}

#[test]
fn little_memory_means_fewer_runs_at_once() {
    let ensemble = life((3000, 3000), 16, 1);
    let ample = outcomes(&ensemble, &Cluster::solo(), &settings(Isa::best(), 1)).unwrap();
    let tight = Settings {
        max_memory: 20 << 20,
        ..settings(Isa::best(), 16)
    };
    assert_eq!(
        outcomes(&ensemble, &Cluster::solo(), &tight).unwrap(),
        ample
    );
}
