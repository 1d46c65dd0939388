//! The `filterbench` command, with the built-in filters.

fn main() -> std::process::ExitCode {
    filterbench::main(filterbench::Registry::built_in())
}
