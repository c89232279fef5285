//! The `trainlint` binary: the command line and the language server.

mod allocator;
mod cli;
mod lsp;
mod merge;
mod walk;

use std::process::ExitCode;

fn main() -> ExitCode {
    allocator::share_with_parser();
    cli::main()
}
