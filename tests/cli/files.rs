//! Output files, streams and pipes.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::{Folder, LISTING, ROWS};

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
fn a_run_that_fails_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("out", "old");
    folder.write(
        "grows.rle",
        "x = 2, y = 2, rule = B12345678/S012345678\n2o$2o!",
    );
    let message = folder.refusal("run grows.rle -g 1e6 --max-memory 2MB -o out");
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
