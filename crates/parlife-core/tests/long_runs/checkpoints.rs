//! Saving and resuming.

use parlife_core::Error;
use parlife_core::checkpoint::{self, Job, Opened, Settling};
use parlife_core::formats::Format;

use super::series::spacings;
use super::*;

const JOB: Job = Job {
    first_generation: 0,
    generations: 1 << 40,
    format: Format::Rle,
    settling: Settling::Sought,
};

pub(super) fn save(life: &Simulation) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    life.save(JOB, &mut file).map(|()| file)
}

pub(super) fn resume(cluster: &Cluster, file: &[u8]) -> Result<Simulation> {
    let reader = match checkpoint::open(file, None, None)? {
        Opened::Checkpoint(reader) => reader,
        Opened::Pattern(_) => {
            return Err(Error::new(parlife_core::ErrorKind::Invalid, "a pattern"));
        }
    };
    Simulation::resume(
        cluster,
        cluster.is_root().then_some(reader),
        &Settings::default(),
    )
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn a_series_resumes_from_any_slice_with_no_gap(
        start in starts(), ranks in [rank_counts(), rank_counts()], every in spacings(), end in 0..700u64,
    ) {
        let saves = on_ranks(ranks[0], |cluster| {
            let (mut life, mut rows, mut saves) = (start.simulation(cluster, &settings())?, Vec::new(), Vec::new());
            life.set_series(every.try_into().ok())?;
            life.advance_observed(end, |life, new| {
                rows.extend_from_slice(new);
                save(life).map(|file| saves.push((rows.clone(), file)))
            })?;
            Ok(saves)
        });
        let story = start.story(end);
        for (before, file) in saves {
            let resumed = on_ranks(ranks[1], |cluster| {
                let mut life = resume(cluster, &file)?;
                Ok(([before.clone(), rows_to(&mut life, end)?].concat(), state(&life)?))
            });
            assert_eq!(resumed, (story.rows(every, end), story.at(end)));
        }
    }

    #[test]
    fn a_search_resumes_from_any_slice(start in starts(), ranks in [rank_counts(), rank_counts()], spare in select(&[0, 1, 500][..])) {
        let story = start.story(400);
        let cap = story.cycle.map_or(400, |cycle| cycle.transient + cycle.period - 1 + spare);
        let expected = story.cycle.filter(|cycle| cycle.transient + cycle.period <= cap);
        let saves = on_ranks(ranks[0], |cluster| {
            let mut saves = Vec::new();
            let mut life = start.simulation(cluster, &settings())?;
            life.find_cycle(cap, false, |life| save(life).map(|file| saves.push(file)))?;
            Ok(saves)
        });
        for file in saves.iter().step_by(1 + saves.len() / 8) {
            let resumed = on_ranks(ranks[1], |cluster| {
                let mut life = resume(cluster, file)?;
                Ok((life.advance_until_settled(cap)?, state(&life)?))
            });
            assert_eq!(resumed, (expected, story.at(expected.map_or(cap, |cycle| cycle.transient))));
        }
    }
}

#[test]
fn a_search_that_is_saved_past_its_cap_does_not_begin_again() {
    let (start, cap) = (
        Start::soup((30, 30), Edges::Wrap, "B34/S34".parse().unwrap(), 1),
        1500,
    );
    let expected = start.story(cap).at(cap);
    for ranks in [1, 3] {
        let saves = on_ranks(ranks, |cluster| {
            let mut saves = Vec::new();
            start.simulation(cluster, &settings())?.find_cycle(
                cap,
                false,
                |life| -> Result<()> {
                    saves.extend((life.generation() > cap).then(|| save(life)).transpose()?);
                    Ok(())
                },
            )?;
            Ok(saves)
        });
        for file in [&saves[0], &saves[saves.len() - 1]] {
            let mut life = resume(&Cluster::solo(), file).unwrap();
            let cycle = life.find_cycle(cap, false, |life| -> Result<()> {
                assert!(life.generation() >= cap);
                Ok(())
            });
            assert_eq!(
                (cycle.unwrap(), state(&life).unwrap()),
                (None, expected.clone())
            );
        }
    }
}

#[test]
fn the_bytes_are_compact_and_the_same_on_any_number_of_ranks() {
    let file = |ranks, grid, is_soup| {
        on_ranks(ranks, |cluster| {
            let mut life = Simulation::on(cluster, grid, Rule::LIFE, &settings())?;
            match is_soup {
                true => life.fill(Soup::new(0.5, 1)?)?,
                false => life.set_centred((-4..4).flat_map(|far| {
                    GLIDER.map(|(x, y)| (x as i64 + (far << 56), y as i64 + (far << 57)))
                }))?,
            }
            life.advance(13)?;
            Ok((save(&life)?, life.hash()))
        })
    };
    let torus = Grid::new(1280, 1000, Edges::Wrap).unwrap();
    for (grid, is_soup, most_bytes) in [
        (torus, true, 1280 * 1000 / 8 * 103 / 100),
        (Grid::PLANE, false, 1000),
    ] {
        let (alone, hash) = file(1, grid, is_soup);
        assert!(alone.len() < most_bytes, "{} bytes", alone.len());
        assert!(file(6, grid, is_soup).0 == alone);
        assert_eq!(
            on_ranks(5, |cluster| Ok(resume(cluster, &alone)?.hash())),
            hash
        );
    }
}

#[test]
fn any_damage_is_refused() -> Result<()> {
    let file = save(&Start::torus((25, 25), &GLIDER).simulation(&Cluster::solo(), &settings())?)?;
    let refusal = |file: &[u8]| {
        resume(&Cluster::solo(), file)
            .err()
            .expect("a refusal")
            .to_string()
    };
    let version = "parlife checkpoint ".len();
    for index in version + 1..file.len() {
        let mut flipped = file.clone();
        flipped[index] ^= 1 << (index % 8);
        for damaged in [&flipped, &file[..index]] {
            assert!(
                refusal(damaged).starts_with("the checkpoint is damaged: "),
                "{}",
                refusal(damaged)
            );
        }
    }
    assert!(refusal(&[&file[..], b"\n"].concat()).contains("goes on after"));
    assert!(
        refusal(&[&file[..version], b"3", &file[version + 1..]].concat()).contains("version 3")
    );
    Ok(())
}
