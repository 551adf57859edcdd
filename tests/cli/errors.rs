//! What is refused, and how.

use crate::folder::{Folder, fail};

#[test]
fn bad_input_names_the_file_and_the_line() {
    let folder = Folder::new();
    let outside = "4\n4\n1\n0, 0\n4, 0\n";
    folder.write("bad.txt", outside);
    assert!(
        folder
            .refusal("run bad.txt -o out --report report")
            .starts_with("parlife: bad.txt: line 5: ")
    );
    let message = fail(folder.parlife("convert").write_stdin(outside));
    assert!(
        message.starts_with("parlife: standard input: line 5: "),
        "{message}"
    );
}

#[test]
fn bad_requests_name_their_cause() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("run missing.txt", "missing.txt: cannot read"),
        ("run", "empty"),
        ("run gun.rle", "-g"),
        ("run gun.rle -g -1", "whole number"),
        ("run gun.rle -g 1e19", "2^63"),
        ("run gun.rle -g 1 --edges dead", "size"),
        ("run coords.txt --rule B3/S29", "B3/S29"),
        ("run coords.txt -t 0", "threads"),
        ("run coords.txt --isa mmx", "portable"),
        ("run coords.txt --seed 1", "--seed"),
        ("run coords.txt --soup 0.5 --size 8", "--soup"),
        ("run --soup 0.5 -g 1", "--size"),
        ("run --soup 1.5 --size 8 -g 1", "density"),
        ("run --soup 0.5 --size 1e9 -g 1", "not enough memory"),
        (
            "run --soup 0.5 --size 8192 -g 1 --max-memory 1MB",
            "not enough memory",
        ),
        ("convert gun.rle -g 5", "use run"),
        ("watch gun.rle", "terminal"),
    ] {
        let message = folder.refusal(arguments);
        assert!(
            message.starts_with("parlife: ") && message.contains(cause),
            "{arguments}: {message}"
        );
    }
    let message = fail(
        folder
            .parlife("run coords.txt")
            .env("OMP_NUM_THREADS", "many"),
    );
    assert!(message.contains("OMP_NUM_THREADS=many"), "{message}");
}

#[test]
fn a_missing_gpu_is_an_error_and_no_run_on_the_cpu() {
    let message = fail(
        Folder::new()
            .parlife("run coords.txt --device gpu")
            .env("CUDA_VISIBLE_DEVICES", ""),
    );
    assert!(message.contains("NVIDIA driver"), "{message}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_address_space_is_a_limit_on_memory() {
    let line = r#"ulimit -v 500000 && exec "$0" run --soup 0.5 --size 100000 -g 1"#;
    let message =
        fail(assert_cmd::Command::new("sh").args(["-c", line, env!("CARGO_BIN_EXE_parlife")]));
    assert!(message.contains("not enough memory"), "{message}");
}

#[test]
#[cfg(target_os = "linux")]
fn many_threads_do_not_take_the_address_space_that_cells_count_on() {
    let line = r#"ulimit -v 250000 && printf '2o!' |
        "$0" run --rule B12/S012345678 -g 1e6 -t 16 --engine tiles --to none"#;
    let message =
        fail(assert_cmd::Command::new("sh").args(["-c", line, env!("CARGO_BIN_EXE_parlife")]));
    assert!(message.contains("not enough memory"), "{message}");
}

#[test]
fn a_run_whose_result_would_be_lost_does_not_start() {
    let folder = Folder::new();
    for (flags, cause) in [
        ("-o nowhere/out.rle", "nowhere/out.rle: cannot write"),
        ("-o .", "directory"),
        ("-o new/", "directory"),
        (
            "-o out.rle --report nowhere/report",
            "nowhere/report: cannot write",
        ),
        ("-o out --report ./out", "same file"),
        ("--to rows", "bounded"),
        ("-o out.mcl", "not written"),
        ("-o out.png.gz", "compressed"),
        ("-o out.png --crop 0,0,1e5x1e5 --scale 1", "pixels"),
        ("-o out.png --size 100 --crop 50,0,51x10", "outside"),
        ("-o out.gif", "--every 100000000000000 "),
        ("--every 2", "for gif"),
        ("--scale 2", "for png"),
        ("-o out.JPG", "use .png"),
        ("-o out.rle.xz", "use .gz"),
    ] {
        // The run would never end.
        let message = folder.refusal(&format!("run gun.rle -g 1e18 {flags}"));
        assert!(message.contains(cause), "{flags}: {message}");
    }
}

#[test]
fn messages_hold_no_control_characters() {
    let folder = Folder::new();
    assert!(
        folder
            .refusal("run a\x1b[2J\nb")
            .starts_with("parlife: a\\u{1b}[2J\\nb: ")
    );
    assert!(
        !folder
            .refusal("run -g \x1b[2J\u{9b}\r")
            .contains(['\x1b', '\u{9b}', '\r'])
    );
}
