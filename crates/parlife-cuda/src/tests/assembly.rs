//! Has NVIDIA's assembler compile the kernels. It needs no GPU.

use std::process::Command;
use std::{env, fs};

use crate::card::Kernel;
use crate::kernels::advance::{ROWS_PER_THREAD, StripKernel, TileKernel, Variant, strip_depths};
use crate::kernels::read::{ReadKernel, SurveyKernel};
use crate::kernels::write::{ClearKernel, CopyKernel, FillKernel, PasteKernel, ScatterKernel};
use crate::ptx::Code;

/// Ampere, Hopper and Blackwell.
const ARCHITECTURES: [&str; 3] = ["sm_80", "sm_90", "sm_120"];

struct Text {
    name: String,
    ptx: String,
}

fn text(kernel: impl Kernel) -> Text {
    let code = Code::default();
    kernel.write(&code);
    Text {
        name: format!("{kernel:?}"),
        ptx: code.to_string(),
    }
}

/// Every kernel that advances cells under a rule.
fn advancing(rule: &str) -> Vec<Text> {
    let rule = rule.parse().unwrap();
    let mut texts = Vec::new();
    for dead_border in [false, true] {
        for counts_births in [false, true] {
            let variant = Variant {
                rule,
                dead_border,
                counts_births,
            };
            let strips = |depth, takes_sample| {
                text(StripKernel {
                    variant,
                    depth,
                    takes_sample,
                })
            };
            texts.extend(strip_depths(variant).map(|depth| strips(depth, false)));
            texts.push(strips(1, true));
            texts.extend(ROWS_PER_THREAD.map(|rows| text(TileKernel { variant, rows })));
        }
    }
    texts
}

fn reading_and_writing() -> Vec<Text> {
    vec![
        text(ClearKernel),
        text(CopyKernel),
        text(FillKernel),
        text(PasteKernel),
        text(ScatterKernel),
        text(ReadKernel),
        text(SurveyKernel),
    ]
}

#[test]
#[ignore = "needs ptxas"]
fn every_kind_of_kernel_assembles_without_spills() {
    assemble(&reading_and_writing(), &ARCHITECTURES, 0);
    assemble(&advancing("B3/S23"), &ARCHITECTURES, 0);
    // Other birth/survival rules share one circuit.
    assemble(&advancing("B0356/S12578"), &ARCHITECTURES, 0);
}

/// The assembler simplifies the shared circuit for each rule, and these come out needing many registers.
#[test]
#[ignore = "needs ptxas"]
fn other_rules_assemble_without_spills() {
    for rule in ["B36/S23", "B2/S", "B01348/S0124567"] {
        assemble(&advancing(rule), &["sm_90"], 0);
    }
}

#[test]
#[ignore = "needs ptxas"]
fn an_isotropic_rule_spills_a_few_registers_at_most() {
    assemble(&advancing("B3/S2-i34q"), &["sm_90"], 32);
}

/// Each kernel's stack frame, which holds the registers that it spills, may have `most_bytes`.
fn assemble(kernels: &[Text], architectures: &[&str], most_bytes: u32) {
    let ptxas = env::var_os("PTXAS").unwrap_or("ptxas".into());
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("kernel.ptx");
    let object = folder.path().join("kernel.cubin");
    for Text { name, ptx } in kernels {
        fs::write(&source, ptx).unwrap();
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
            let has_frame = |bytes| report.contains(&format!(" {bytes} bytes stack frame"));
            let fits = (0..=most_bytes).any(has_frame);
            assert!(
                output.status.success() && fits,
                "{name} on {architecture}:\n{report}"
            );
        }
    }
}
