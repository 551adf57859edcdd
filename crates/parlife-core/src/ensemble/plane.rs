//! The runs of an ensemble on the plane, where a soup has settled once its ships have escaped.

use parlife_cluster::Cancellation;
use parlife_model::{Cycle, Result, Rule, Settings, Soup};
use parlife_objects::{Cell, Classifier, Outcome};

use super::outcome::{Conditions, Fate};

/// Makes one run after another, and keeps what it has learnt of the last rule's objects.
#[derive(Default)]
pub(super) struct PlaneRuns(Option<(Rule, Classifier)>);

impl PlaneRuns {
    pub(super) fn fate(
        &mut self,
        conditions: Conditions,
        seed: u64,
        cap: u64,
        settings: &Settings,
        cancellation: &Cancellation,
    ) -> Result<Fate> {
        let Conditions {
            rule,
            size,
            density,
        } = conditions;
        let classifier = match &mut self.0 {
            Some((last_rule, classifier)) if *last_rule == rule => classifier,
            other => &mut other.insert((rule, Classifier::new(rule, settings)?)).1,
        };
        let mut cells = Vec::new();
        Soup::new(density, seed)?.for_each_span_on_plane(size, &mut |span| {
            let y = span.y as i64;
            cells.extend(span.columns().map(|x| Cell { x: x as i64, y }));
            Ok(())
        })?;
        Ok(
            match classifier.outcome(&cells, cap, &mut |_| cancellation.check())? {
                Outcome::Stable(lifespan) => Fate {
                    cycle: Some(Cycle {
                        transient: lifespan.generation,
                        period: lifespan.period,
                    }),
                    population: lifespan.population,
                },
                Outcome::Unstabilised { population } => Fate {
                    cycle: None,
                    population,
                },
            },
        )
    }
}
