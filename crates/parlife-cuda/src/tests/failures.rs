//! What happens when the GPU is too small, broken or wrong, and that the interpreter would notice a bad kernel.

use std::sync::Arc;

use parlife_core::{Edges, ErrorKind, Grid, Result, Rule, Simulation};

use super::harness::{R_PENTOMINO, placed, soup};
use super::interpreter::FakeCard;
use super::{settings, with_strips_from};
use crate::Gpu;
use crate::card::Card;
use crate::driver::Driver;

fn simulation(card: FakeCard, grid: Grid, rule: Rule) -> Result<Simulation> {
    Simulation::new(grid, rule, &settings(Some(&card.gpu()?)))
}

fn torus(width: u64, height: u64) -> Grid {
    Grid::new(width, height, Edges::Wrap).unwrap()
}

#[test]
fn what_cannot_fit_is_refused() {
    let small = FakeCard {
        memory: 200_000,
        ..FakeCard::default()
    };
    let fill = |side| simulation(small, torus(side, side), Rule::LIFE)?.fill(soup(0.5, 0));
    assert!(fill(500).is_ok());
    let shortfall = |side| {
        let error = fill(side).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::DeviceMemory);
        error.shortfall().unwrap()
    };
    assert_eq!(shortfall(700).needed, 240_640);
    assert!((180_000..200_000).contains(&shortfall(700).available));
    assert!(shortfall(1 << 60).needed > 1 << 118);
    let filling = simulation(small, torus(1 << 60, 1 << 60), Rule::from_masks(1, 0));
    assert!(matches!(filling, Err(error) if error.kind() == ErrorKind::DeviceMemory));

    let mut plane = simulation(small, Grid::PLANE, Rule::LIFE).unwrap();
    plane.set_centred([(0, 0)]).unwrap();
    let near = plane.tree().unwrap().moved(100, 100).unwrap();
    plane.load_tree(&near).unwrap();
    assert_eq!(plane.centred_cells().unwrap(), [(0, 0), (100, 100)]);
    let far = near.moved(1 << 20, 1 << 20).unwrap();
    let refusal = plane.load_tree(&far).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::DeviceMemory);

    let mut explosion = simulation(small, Grid::PLANE, Rule::from_masks(1 << 1, 0x1FF)).unwrap();
    explosion.set_cells([(1 << 61, 1 << 61)]).unwrap();
    assert!(matches!(
        explosion.advance(1_000_000),
        Err(error) if error.kind() == ErrorKind::DeviceMemory
    ));
}

#[test]
fn a_frame_too_tall_for_the_kernel_is_refused() {
    let vast = FakeCard {
        memory: 1 << 50,
        ..FakeCard::default()
    };
    let refusal = simulation(vast, torus(1, 1 << 31), Rule::LIFE)
        .unwrap()
        .reserve_dense();
    assert!(refusal.unwrap_err().to_string().contains("2^31 rows"));
}

fn grow(mut life: Simulation) -> Result<impl PartialEq> {
    life.set_cells(placed(&R_PENTOMINO, 1 << 61, 1 << 61, (u64::MAX, u64::MAX)))?;
    life.set_cells(placed(
        &R_PENTOMINO,
        (1 << 61) + 300,
        1 << 61,
        (u64::MAX, u64::MAX),
    ))?;
    life.advance(5)?;
    Ok((life.cells()?, life.hash(), life.totals()))
}

#[test]
fn a_breakdown_at_any_call_is_an_error_and_never_a_wrong_result() {
    let expected =
        grow(Simulation::new(Grid::PLANE, Rule::LIFE, &settings(None)).unwrap()).unwrap();
    for lifetime in 0.. {
        match simulation(
            FakeCard {
                lifetime,
                ..FakeCard::default()
            },
            Grid::PLANE,
            Rule::LIFE,
        )
        .and_then(grow)
        {
            Ok(outcome) => return assert!(outcome == expected && lifetime > 50),
            Err(error) => assert_eq!(error.to_string(), "broken"),
        }
    }
}

#[test]
fn all_memory_is_given_back() {
    let (card, driver) = (FakeCard::default(), FakeCard::default().driver());
    let gpu = Arc::new(Gpu::on(
        Card::new(driver.clone(), card.staging_bytes).unwrap(),
    ));
    grow(Simulation::new(Grid::PLANE, Rule::LIFE, &settings(Some(&gpu))).unwrap())
        .map(drop)
        .unwrap();
    assert_eq!(
        driver.free_memory().unwrap(),
        card.memory - card.staging_bytes
    );
}

/// As [`with_strips_from`] takes them.
const STRIPS: u64 = 0;
const TILES: u64 = u64::MAX;

fn start(card: FakeCard, strips_from: u64) -> Result<()> {
    let settings = settings(Some(&with_strips_from(strips_from, &*card.gpu()?)));
    Simulation::new(Grid::new(9, 9, Edges::Dead)?, Rule::LIFE, &settings).map(drop)
}

#[test]
fn cards_of_any_size_pass_the_self_test() {
    for multiprocessors in [2, 7, 132] {
        for kernel in [STRIPS, TILES] {
            start(
                FakeCard {
                    multiprocessors,
                    ..FakeCard::default()
                },
                kernel,
            )
            .unwrap();
        }
    }
}

#[test]
fn a_gpu_that_misreads_its_kernels_is_caught_before_the_run() {
    let defects: [(&[u64], _, _, _); _] = [
        (&[STRIPS, TILES], "0xb6;", "0xb7;", "disagree"),
        (
            &[STRIPS, TILES],
            "shfl.sync.up",
            "shfl.sync.down",
            "disagree",
        ),
        (&[STRIPS, TILES], "mul.hi.u64", "mul.lo.u64", "disagree"),
        (
            &[STRIPS, TILES],
            "setp.lo.u32",
            "setp.ne.u32",
            "out of bounds",
        ),
        (&[STRIPS], ", 0x10;", ", 0x8;", "misaligned"),
        (
            &[STRIPS],
            "red.global.or.b32",
            "prefetch.global.L2",
            "disagree",
        ),
        (&[STRIPS], ", 0x1f;", ", 0xf;", "stored twice"),
        (&[STRIPS], "%nctaid.x", "%nctaid.y", "undefined"),
        (&[STRIPS], "clz.b64", "brev.b64", "unknown instruction"),
        (&[TILES], "vote.sync.any.pred", "mov.pred", "diverges"),
        (&[TILES], "bar.sync 0;", "", "uninitialised shared memory"),
        (&[TILES], ", 0x2000;", ", 0x0;", "race in shared memory"),
        (
            &[TILES],
            "shared[16384]",
            "shared[8192]",
            "out of bounds in shared memory",
        ),
    ];
    for (kernels, right, wrong, complaint) in defects {
        let card = FakeCard {
            defect: Some((right, wrong)),
            ..FakeCard::default()
        };
        for &kernel in kernels {
            let error = start(card, kernel).expect_err(right).to_string();
            assert!(error.contains(complaint), "{right}: {error}");
        }
    }
}

#[test]
fn a_kernel_that_the_block_does_not_call_for_is_checked_when_cells_need_it() {
    let only_in_tiles = FakeCard {
        defect: Some(("vote.sync.any.pred", "mov.pred")),
        ..FakeCard::default()
    };
    let vast = Grid::new(1 << 30, 1 << 30, Edges::Dead).unwrap();
    let mut life = simulation(only_in_tiles, vast, Rule::LIFE).unwrap();
    let error = life
        .set_cells([(5, 5)])
        .and_then(|()| life.advance(2))
        .unwrap_err();
    assert!(error.to_string().contains("diverges"), "{error}");
}

#[test]
fn the_interpreter_notices_uninitialised_and_freed_memory() {
    let driver = FakeCard::default().driver();
    let address = driver.allocate(16).unwrap().unwrap();
    let complaint = || {
        driver
            .download(address, &mut [0; 2])
            .unwrap_err()
            .to_string()
    };
    driver.zero(address, 8).unwrap();
    assert!(complaint().contains("uninitialised"));
    driver.free(address);
    assert!(complaint().contains("out of bounds"));
}
