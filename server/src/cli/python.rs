//! `--python`, which every command that loads a config takes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use trainlint_analysis::workspace::{Disk, Files, Machine, Workspace};

use super::paths;

#[derive(clap::Args)]
pub struct Python {
    /// The interpreter or environment that you train with; it is read, never started [default: the active
    /// environment, the project's, or `python` on PATH]
    #[arg(long, value_name = "PATH", value_parser = environment, value_hint = clap::ValueHint::AnyPath)]
    python: Option<PathBuf>,
}

impl Python {
    pub fn workspace(&self, files: Arc<dyn Files>) -> Workspace {
        match &self.python {
            Some(python) => Workspace::on(Machine::of_process().with_python(python), files),
            None => Workspace::new(files),
        }
    }
}

/// A bare name, such as `python3.10`, is looked for on `PATH`.
fn environment(written: &str) -> Result<PathBuf, &'static str> {
    let workspace = Workspace::new(Arc::new(Disk));
    let (reader, path) = (workspace.reader(), paths::absolute(Path::new(written)));
    let python = match reader.kind(&path) {
        Some(_) => path,
        None => reader.program_on_path(&[written, &format!("{written}.exe")]).ok_or("it does not exist")?,
    };
    if reader.import_folders(&python).is_empty() {
        return Err(
            "no `site-packages` belongs to it; `python -c \"import sys; print(sys.executable)\"` prints the path to give",
        );
    }
    Ok(python)
}
