//! `suite` is one set of tests, run on the interpreter always and on a real GPU where there is one.

mod arithmetic;
mod assembly;
mod failures;
#[path = "../../../parlife-core/tests/harness/mod.rs"]
mod harness;
mod host;
mod interpreter;
mod memory;
mod suite;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};

use parlife_core::{Error, Settings};

use crate::Gpu;
use crate::cuda::{NO_DEVICE, NO_DRIVER};

/// Settings that count births, on a GPU or else on the CPU.
fn settings(gpu: Option<&Arc<Gpu>>) -> Settings {
    let device = gpu.map(|gpu| gpu.clone() as _);
    Settings {
        device,
        count_births: true,
        threads: NonZeroUsize::MIN,
        ..Settings::default()
    }
}

/// Says so on standard error itself, which the test runner does not hide as it hides `eprintln!`.
fn skip(reason: &str) {
    let test = std::thread::current();
    writeln!(
        io::stderr(),
        "SKIPPED {}: {reason}",
        test.name().unwrap_or_default()
    )
    .unwrap();
}

/// Runs a test on the machine's first GPU. One that is there but does not open is a failure.
fn on_hardware(test: impl FnOnce(&Arc<Gpu>)) {
    static GPU: LazyLock<Result<Arc<Gpu>, Error>> = LazyLock::new(|| Gpu::open(0).map(Arc::new));
    match &*GPU {
        Ok(gpu) => test(gpu),
        Err(Error::Device(reason)) if [NO_DRIVER, NO_DEVICE].contains(&reason.as_str()) => {
            skip("there is no GPU")
        }
        Err(error) => panic!("{error}"),
    }
}

/// The same GPU, but it cuts frames into strips if they have so many cells, and else into tiles.
fn with_strips_from(large: u64, gpu: &Gpu) -> Arc<Gpu> {
    Gpu {
        large,
        ..gpu.clone()
    }
    .into()
}

fn on_interpreter(test: impl FnOnce(&Arc<Gpu>)) {
    test(&host::Model::default().gpu().unwrap());
}

/// Makes a module that runs tests of the suite on a GPU, which a function may first alter.
macro_rules! tests {
    ($module:ident, $on:ident, $alter:expr, $($test:ident)*) => {
        mod $module {
            use crate::tests::*;
            $(
                #[test]
                fn $test() {
                    $on(|gpu| suite::$test(&$alter(gpu)));
                }
            )*
        }
    };
}

macro_rules! run_suite {
    (with each kernel: $($test:ident),*; and on hardware: $($large:ident),*; once: $($once:ident),*;) => {
        run_suite!(interpreted, on_interpreter, $($test)*; $($once)*);
        run_suite!(hardware, on_hardware, $($test)* $($large)*; $($once)*);
    };
    ($module:ident, $on:ident, $($test:ident)*; $($once:ident)*) => {
        mod $module {
            tests!(strips, $on, |gpu| with_strips_from(0, gpu), $($test)*);
            tests!(tiles, $on, |gpu| with_strips_from(u64::MAX, gpu), $($test)*);
            tests!(once, $on, Arc::clone, $($once)*);
        }
    };
}

run_suite! {
    with each kernel:
        tiny_and_thin_grids,
        widths_around_quads_and_warps,
        any_rule_on_any_size,
        censuses_see_every_generation,
        ranks_share_one_card,
        a_glider_goes_round_a_torus,
        the_plane_and_tubes_grow,
        growth_at_the_speed_of_light,
        series_on_ranks,
        settling_and_jumping;
    and on hardware:
        more_than_2_to_the_32_cells;
    once:
        every_shape_of_tile,
        tiles_grow_into_strips,
        soups_of_any_density,
        any_part_can_be_read,
        the_cuts_move;
}
