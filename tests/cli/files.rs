//! Output files, streams and pipes.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::folder::{COORDS, Folder, LISTING, ROWS, fail, succeed};

#[test]
fn the_output_may_be_the_input() {
    let folder = Folder::new();
    let before = folder.names();
    assert_eq!(folder.text("run coords.txt -o coords.txt"), "");
    assert_eq!(
        (folder.read("coords.txt").as_str(), folder.names()),
        (LISTING, before)
    );
}

#[test]
fn no_other_file_may_be_the_input_by_any_name() {
    let folder = Folder::new();
    symlink("coords.txt", folder.path("soft")).unwrap();
    fs::hard_link(folder.path("coords.txt"), folder.path("hard")).unwrap();
    for role in ["series", "report", "checkpoint"] {
        for input in [
            "coords.txt",
            "soft",
            "hard",
            "< coords.txt",
            "/dev/stdin < hard",
        ] {
            let line = format!("$parlife run --{role} ./coords.txt {input}");
            assert_eq!(
                fail(&mut folder.shell(&line)),
                format!("parlife: the input and the {role} are the same file\n")
            );
            assert_eq!(folder.read("coords.txt"), COORDS);
        }
    }
}

#[test]
fn only_a_checkpoint_may_replace_a_checkpoint_that_is_read() {
    let folder = Folder::new();
    folder.output("run coords.txt -g 30 --checkpoint c");
    let saved = fs::read(folder.path("c")).unwrap();
    for arguments in [
        "run c -o c",
        "run c --to none -o c",
        "run c --report c",
        "run c --series c",
        "run c >> c",
        "convert c -o c",
    ] {
        let message = fail(&mut folder.shell(&format!("$parlife {arguments}")));
        assert!(
            message.contains("the input checkpoint and the"),
            "{message}"
        );
        assert!(fs::read(folder.path("c")).unwrap() == saved);
    }
    assert_eq!(folder.text("run c -g 100 --checkpoint c"), LISTING);
}

#[test]
fn a_redirected_stream_counts_as_its_file() {
    let folder = Folder::new();
    let run = |rest: &str| folder.shell(&format!("$parlife run coords.txt {rest}"));
    for rest in [
        "--series x > x",
        "--report x > x",
        "--checkpoint x >> x",
        "-o x --series - > x",
        "-o x --report /dev/fd/3 3> x",
    ] {
        let message = fail(&mut run(rest));
        assert!(
            message.ends_with("are the same file\n"),
            "{rest}: {message}"
        );
    }
    run("--series x 2> x").assert().code(2);
    assert!(folder.read("x").contains("the series and the messages"));

    let series = folder.text("run coords.txt --series - --to none");
    succeed(&mut run("--series x --to none > x"));
    assert_eq!(folder.read("x"), series);
    for rest in ["--series - > x", "--series /dev/stderr > x 2>&1"] {
        succeed(&mut run(rest));
        assert_eq!(folder.read("x"), format!("{series}{LISTING}"), "{rest}");
    }
}

#[test]
fn a_name_may_be_as_long_as_the_file_system_allows() {
    let folder = Folder::new();
    let [out, saved] = ["o", "c"].map(|letter| letter.repeat(255));
    folder.output(&format!("run coords.txt -o {out} --checkpoint {saved}"));
    assert_eq!(folder.read(&out), LISTING);
    assert_eq!(folder.text(&format!("run {saved}")), LISTING);
    let message = folder.refusal(&format!("run coords.txt -o {out}o"));
    assert!(message.contains("cannot write"), "{message}");
}

#[test]
fn a_run_that_fails_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("out", "old");
    folder.write(
        "grows.rle",
        "x = 2, y = 2, rule = B12345678/S012345678\n2o$2o!",
    );
    let message = folder.refusal("run grows.rle -g 1e6 --engine tiles --max-memory 2MB -o out");
    assert!(message.contains("not enough memory"), "{message}");
    assert_eq!(folder.read("out"), "old");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_that_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("out", "old");
    let full = || File::options().write(true).open("/dev/full").unwrap();
    for arguments in ["run coords.txt", "run coords.txt -o out --report -"] {
        let output = folder.process(arguments).stdout(full()).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(output.stderr.starts_with(b"parlife: standard output: "));
    }
    assert_eq!(folder.read("out"), "old");
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_run_leaves_the_old_file_and_no_other() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::new();
    folder.write("out", "old");
    let before = folder.names();
    // The limit on a file's size kills the process with a signal, in the middle of a write.
    let script = "ulimit -c 0; ulimit -f 8; exec \"$0\" convert --soup 0.5 --size 1000 -o out";
    let mut shell = Command::new("sh");
    let status = shell
        .args(["-c", script, env!("CARGO_BIN_EXE_parlife")])
        .current_dir(&folder.0)
        .status();
    assert_eq!(status.unwrap().signal(), Some(signal_hook::consts::SIGXFSZ));
    assert_eq!(
        (folder.read("out").as_str(), folder.names()),
        ("old", before)
    );
}

#[test]
fn a_new_file_has_the_usual_permissions_and_an_old_one_keeps_its_own() {
    let folder = Folder::new();
    let mode = |name| {
        fs::metadata(folder.path(name))
            .unwrap()
            .permissions()
            .mode()
            & 0o777
    };
    folder.output("run coords.txt -o out");
    assert_eq!(mode("out"), mode("coords.txt"));
    fs::set_permissions(folder.path("out"), Permissions::from_mode(0o604)).unwrap();
    folder.output("run matrix.txt -o out");
    assert_eq!((mode("out"), folder.read("out").as_str()), (0o604, ROWS));
}

#[test]
fn links_are_followed() {
    let folder = Folder::new();
    fs::create_dir(folder.path("links")).unwrap();
    symlink("../target", folder.path("links/out")).unwrap();
    for (input, result) in [("coords.txt", LISTING), ("matrix.txt", ROWS)] {
        folder.output(&format!("run {input} -o links/out"));
        assert_eq!(folder.read("target"), result);
    }
    symlink("loop", folder.path("loop")).unwrap();
    assert!(
        folder
            .refusal("run coords.txt -o loop")
            .contains("loop: cannot write")
    );
}

#[test]
fn a_named_pipe_is_written_to_and_not_replaced() {
    let folder = Folder::new();
    let pipe = folder.path("pipe");
    assert!(
        Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    let reader = std::thread::spawn(move || fs::read_to_string(pipe).unwrap());
    folder.output("run coords.txt -o pipe");
    assert!(
        fs::metadata(folder.path("pipe"))
            .unwrap()
            .file_type()
            .is_fifo()
    );
    assert_eq!(reader.join().unwrap(), LISTING);
}

#[test]
fn a_redirected_descriptor_is_added_to() {
    let folder = Folder::new();
    folder.write("log", "before\n");
    let log = || {
        File::options()
            .append(true)
            .open(folder.path("log"))
            .unwrap()
    };
    assert!(
        folder
            .process("run coords.txt -o /dev/stdout")
            .stdout(log())
            .status()
            .unwrap()
            .success()
    );
    assert!(
        folder
            .process("run matrix.txt -o /dev/stderr")
            .stderr(log())
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(folder.read("log"), format!("before\n{LISTING}{ROWS}"));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    for format in ["listing", "png", "gif"] {
        let mut command = folder.process("run --soup 0.5 --size 1500 -g 1 --report report --to");
        let mut child = command
            .arg(format)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(0), vec![]),
            "{format}"
        );
        fs::remove_file(folder.path("report")).unwrap();
    }
}
