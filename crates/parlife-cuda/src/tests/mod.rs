//! `suite` is one set of tests, run on the interpreter always and on a real GPU on request.

mod assembly;
mod failures;
#[path = "../../../parlife-core/tests/harness/mod.rs"]
mod harness;
mod interpreter;
mod suite;
mod trials;

use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};

use parlife_core::Settings;

use crate::Gpu;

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

/// Runs a test on the machine's first GPU.
fn on_hardware(test: impl FnOnce(&Arc<Gpu>)) {
    static GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| Gpu::open(0).unwrap().into());
    test(&GPU);
}

/// The same GPU, but it cuts frames into strips if they have so many cells, and else into tiles.
fn with_strips_from(strips_from: u64, gpu: &Gpu) -> Arc<Gpu> {
    Gpu {
        strips_from,
        ..gpu.clone()
    }
    .into()
}

fn on_interpreter(test: impl FnOnce(&Arc<Gpu>)) {
    test(&interpreter::FakeCard::default().gpu().unwrap());
}

/// Makes a module that runs tests of the suite on a GPU, which a function may first alter.
macro_rules! tests {
    ($module:ident, #[$attribute:meta] $on:ident, $alter:expr, $($test:ident)*) => {
        mod $module {
            use crate::tests::*;
            $(
                #[test]
                #[$attribute]
                fn $test() {
                    $on(|gpu| suite::$test(&$alter(gpu)));
                }
            )*
        }
    };
}

macro_rules! run_suite {
    (with each kernel: $($test:ident),*; and on hardware: $($large:ident),*; once: $($once:ident),*;) => {
        run_suite!(interpreted, #[cfg(test)] on_interpreter, $($test)*; $($once)*);
        run_suite!(hardware, #[ignore = "needs an NVIDIA GPU"] on_hardware, $($test)* $($large)*; $($once)*);
    };
    ($module:ident, #[$attribute:meta] $on:ident, $($test:ident)*; $($once:ident)*) => {
        mod $module {
            tests!(strips, #[$attribute] $on, |gpu| with_strips_from(0, gpu), $($test)*);
            tests!(tiles, #[$attribute] $on, |gpu| with_strips_from(u64::MAX, gpu), $($test)*);
            tests!(once, #[$attribute] $on, Arc::clone, $($once)*);
        }
    };
}

run_suite! {
    with each kernel:
        tiny_and_thin_grids,
        widths_around_quads_and_warps,
        any_rule_on_any_size,
        samples_see_every_generation,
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
        any_edits,
        deep_halos_travel_while_the_interior_advances,
        the_cuts_move;
}
