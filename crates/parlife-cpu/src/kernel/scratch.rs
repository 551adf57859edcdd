//! One thread's working memory, and how a visit's generations move through it.

use super::cells::Cells;
use super::census::Headcount;
use super::counter::Pending;
use super::lookahead::Lookahead;
use super::rim::Corners;
use super::shape::{LINE, Line, Mask, PAGE, Shape, clear_lines};
use super::step::{Earlier, Step};
use super::visit::{Errand, Kernel, Surroundings, Tile};

pub(crate) struct Scratch {
    pub(super) shape: Shape,
    /// Tiles that hold the generations in turn: two, and a third for a census. They are a whole
    /// number of pages apart, or the processor would mistake loads from one for loads of what
    /// was just stored in another, and make them wait.
    turns: Box<[Line]>,
    /// Receives the last generation, and then trades places with the visited tile's cells.
    pub(super) result: Cells,
    pending: [Pending; 2],
    pub(super) own: Mask,
    inside: Mask,
    pub(super) corners: Corners,
}

impl Scratch {
    pub(crate) fn new(shape: Shape) -> Self {
        Self {
            shape,
            turns: clear_lines(3 * shape.lines().next_multiple_of(PAGE / LINE)),
            result: Cells::new(shape),
            pending: [Pending::new(shape), Pending::new(shape)],
            own: Mask::new(shape),
            inside: Mask::new(shape),
            corners: Corners::new(),
        }
    }

    /// Advances a tile whose ring is filled. Leaves its own cells in `result` and returns the births.
    pub(super) fn advance(
        &mut self,
        kernel: Kernel,
        Errand {
            generations,
            census,
        }: Errand,
        Tile {
            cells: Cells(start),
            counts,
            ..
        }: &mut Tile,
        surroundings: &Surroundings<'_>,
        mut lookahead: Lookahead,
    ) -> u32 {
        let Self {
            shape,
            turns,
            result,
            pending,
            own,
            inside,
            ..
        } = self;
        own.cover(surroundings.size.own());
        let inside = surroundings.inside.clone().map(|region| {
            inside.cover(region);
            &*inside
        });
        let (isa, shape, own, start) = (kernel.isa(), *shape, &*own, &**start);
        let mut turns = turns
            .chunks_exact_mut(turns.len() / 3)
            .map(|turn| &mut turn[..shape.lines()]);
        let [mut stale, mut latest, mut spare] =
            [(); 3].map(|()| turns.next().expect("there are three"));

        let end = generations + usize::from(census.contains(generations + 1));
        let (mut births, mut own_births, mut counted) = (0, 0, 0);
        for generation in 1..=end {
            let (lookahead, last) = (&mut lookahead, generation == generations);
            let source = if generation == 1 { start } else { &*latest };
            if last && generation < end {
                // The result has no ring, so looking past it needs this generation once more.
                let (target, keep) = (&mut *result.0, Some(own));
                kernel.rule.run_on(
                    isa,
                    Step {
                        shape,
                        source,
                        target,
                        keep,
                        count: None,
                        pending: &mut pending[0],
                        lookahead,
                    },
                );
            }
            let in_place = !last && !census.contains(generation);
            let (target, two_back) = match generation {
                2 if in_place => (&mut *stale, Earlier::In(start)),
                _ if in_place => (&mut *stale, Earlier::InTarget),
                _ => {
                    let target = if last && generation == end {
                        &mut *result.0
                    } else {
                        &mut *spare
                    };
                    (
                        target,
                        Earlier::In(if generation == 2 { start } else { &*stale }),
                    )
                }
            };
            let earlier = match generation - counted {
                2 => Some(two_back),
                // A generation that cannot wait for the next is counted as if nothing had changed before it.
                _ => (!in_place).then_some(Earlier::In(source)),
            };
            let count = earlier
                .filter(|_| kernel.counts_births())
                .map(|earlier| (own, earlier));
            let keep = if generation == end { Some(own) } else { inside };
            births += kernel.rule.run_on(
                isa,
                Step {
                    shape,
                    source,
                    target,
                    keep,
                    count,
                    pending: &mut pending[0],
                    lookahead,
                },
            ) as u32;
            counted = if earlier.is_some() {
                generation
            } else {
                counted
            };
            own_births = if last { births } else { own_births };

            if let (true, Earlier::In(two_back)) = (census.contains(generation), two_back) {
                let earlier = if generation == 1 { &*target } else { two_back };
                let [population, activity] = isa.run(Headcount {
                    mask: own,
                    tile: target,
                    earlier,
                    pending,
                });
                counts.get_or_insert_default()[generation - 1] = [population, births, activity];
            }
            if !in_place {
                std::mem::swap(&mut stale, &mut spare);
            }
            std::mem::swap(&mut stale, &mut latest);
        }
        own_births
    }
}
