//! The `parlife` command.

fn main() -> std::process::ExitCode {
    parlife::main(std::env::args_os()).into()
}
