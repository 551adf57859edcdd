//! Has NVIDIA's assembler compile the kernels. It needs no GPU.

use std::process::Command;
use std::{env, fs};

use crate::kernels::{HEIGHTS, Job, Kernel, strips, tiles};

/// Ampere, Hopper and Blackwell.
const ARCHITECTURES: [&str; 3] = ["sm_80", "sm_90", "sm_120"];

/// Every kernel that advances cells under a rule.
fn kernels(rule: &str) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    for (dead_border, counts_births) in [(false, false), (false, true), (true, false), (true, true)]
    {
        let job = Job {
            rule: rule.parse().unwrap(),
            dead_border,
            counts_births,
        };
        let launches = strips::depths(job)
            .map(|depth| (depth, false))
            .into_iter()
            .chain([(1, true)]);
        kernels.extend(launches.map(|(depth, takes_census)| {
            Kernel::Strips(strips::Variant {
                job,
                depth,
                takes_census,
            })
        }));
        kernels.extend(HEIGHTS.map(|rows| Kernel::Tiles(tiles::Variant { job, rows })));
    }
    kernels
}

#[test]
#[ignore = "needs ptxas"]
fn every_kind_of_kernel_assembles_without_spills() {
    use Kernel::{Clear, Copy, Fill, Paste, Read, Scatter, Survey};
    let plumbing = vec![Clear, Copy, Fill, Paste, Scatter, Read, Survey];
    // Rules other than Life share one circuit.
    assemble(
        &[plumbing, kernels("B3/S23"), kernels("B0356/S12578")].concat(),
        &ARCHITECTURES,
    );
}

/// The assembler simplifies the shared circuit for each rule, and these come out needing many registers.
#[test]
#[ignore = "needs ptxas"]
fn other_rules_assemble_without_spills() {
    assemble(
        &["B36/S23", "B2/S", "B01348/S0124567"].map(kernels).concat(),
        &["sm_90"],
    );
}

fn assemble(kernels: &[Kernel], architectures: &[&str]) {
    let ptxas = env::var_os("PTXAS").unwrap_or("ptxas".into());
    let folder = tempfile::tempdir().unwrap();
    let (source, object) = (
        folder.path().join("kernel.ptx"),
        folder.path().join("kernel.cubin"),
    );
    for kernel in kernels {
        fs::write(&source, kernel.code().to_string()).unwrap();
        for architecture in architectures {
            let mut command = Command::new(&ptxas);
            command.args([
                "--verbose",
                "--warning-as-error",
                "--gpu-name",
                architecture,
                "--output-file",
            ]);
            command.args([&object, &source]);
            let output = command.output().expect("ptxas is in PTXAS or on PATH");
            let report = String::from_utf8_lossy(&output.stderr);
            let fits =
                report.contains(" 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads");
            assert!(
                output.status.success() && fits,
                "{kernel:?} on {architecture}:\n{report}"
            );
        }
    }
}
