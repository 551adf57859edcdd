//! `suite` is one set of tests, run on the interpreter always and on a real GPU where there is one.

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
    Settings { device, count_births: true, threads: NonZeroUsize::MIN, ..Settings::default() }
}

/// Says so on standard error itself, which the test runner does not hide as it hides `eprintln!`.
fn skip(reason: &str) {
    let test = std::thread::current();
    writeln!(io::stderr(), "SKIPPED {}: {reason}", test.name().unwrap_or_default()).unwrap();
}

/// Runs a test on the machine's first GPU. One that is there but does not open is a failure.
fn on_hardware(test: fn(&Arc<Gpu>)) {
    static GPU: LazyLock<Result<Arc<Gpu>, Error>> = LazyLock::new(|| Gpu::open(0).map(Arc::new));
    match &*GPU {
        Ok(gpu) => test(gpu),
        Err(Error::Device(reason)) if [NO_DRIVER, NO_DEVICE].contains(&reason.as_str()) => {
            skip("there is no GPU")
        }
        Err(error) => panic!("{error}"),
    }
}

macro_rules! run_suite {
    (everywhere: $($test:ident),*; only on hardware: $($large:ident),*;) => {
        mod interpreted {$(
            #[test]
            fn $test() {
                super::suite::$test(&super::host::Model::default().gpu().unwrap());
            }
        )*}

        mod hardware {
            run_suite!(@hardware $($test)* $($large)*);
        }
    };
    (@hardware $($test:ident)*) => {$(
        #[test]
        fn $test() {
            super::on_hardware(super::suite::$test);
        }
    )*};
}

run_suite! {
    everywhere:
        tiny_and_thin_grids,
        widths_around_quads_and_warps,
        any_rule_on_any_size,
        soups_of_any_density,
        censuses_see_every_generation,
        any_part_can_be_read,
        ranks_share_one_card,
        a_glider_goes_round_a_torus,
        the_plane_and_tubes_grow,
        growth_at_the_speed_of_light,
        the_cuts_move,
        series_on_ranks,
        settling_and_jumping;
    only on hardware:
        more_than_2_to_the_32_cells;
}
