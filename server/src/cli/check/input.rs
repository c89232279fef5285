//! What a run checks: the named files and folders, or standard input.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use trainlint_analysis::workspace::{Disk, MAX_FILE_BYTES, Overlay, Workspace};
use trainlint_rules::settings::{Overrides, SettingsError};

use super::Args;
use crate::cli::paths;
use crate::walk::{self, Walked};

pub struct Input {
    pub workspace: Workspace,
    pub walked: Walked,
    /// The path that standard input stands for.
    pub stdin: Option<PathBuf>,
}

impl Input {
    pub fn from_args(args: &Args) -> anyhow::Result<Self> {
        let is_dash = |path: &PathBuf| path.as_os_str() == "-";
        if args.stdin_filename.is_some() || args.paths.iter().any(is_dash) {
            ensure!(
                args.paths.iter().all(is_dash),
                "standard input cannot be checked together with other paths"
            );
            return Self::from_stdin(args);
        }
        let here = [PathBuf::from(".")];
        let named = if args.paths.is_empty() { &here[..] } else { &args.paths };
        let mut input = Self::from_paths(args.python.workspace(Arc::new(Disk)), named, &args.overrides())?;
        if !args.include_stock {
            let named: Vec<_> = named.iter().map(|path| paths::absolute(path)).collect();
            input.walked.leave_out_stock(&input.workspace, &named);
        }
        Ok(input)
    }

    pub fn from_paths(
        workspace: Workspace,
        named: &[PathBuf],
        overrides: &Overrides,
    ) -> anyhow::Result<Self> {
        for path in named {
            ensure_readable(path).with_context(|| format!("cannot read {}", path.display()))?;
        }
        let roots: Vec<_> = named.iter().map(|path| paths::absolute(path)).collect();
        Self::walk(workspace, &roots, overrides)
    }

    fn from_stdin(args: &Args) -> anyhow::Result<Self> {
        let name = args.stdin_filename.as_deref().unwrap_or("-".as_ref());
        let (path, mut bytes) = (paths::absolute(name), Vec::new());
        ensure!(!path.is_dir(), "--stdin-filename must name a file, and {} is a folder", name.display());
        io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
        ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, "standard input is over {} MiB", MAX_FILE_BYTES >> 20);
        let mut files = Overlay::over(Arc::new(Disk));
        files.insert(&path, bytes);
        let input = Self::walk(
            args.python.workspace(Arc::new(files)),
            std::slice::from_ref(&path),
            &args.overrides(),
        )?;
        Ok(Self { stdin: Some(path), ..input })
    }

    fn walk(workspace: Workspace, roots: &[PathBuf], overrides: &Overrides) -> anyhow::Result<Self> {
        let walked =
            walk::python_files(&workspace, roots, overrides).map_err(|error| settings_error(&error))?;
        Ok(Self { workspace, walked, stdin: None })
    }
}

/// The error, with its path as the user would write it.
pub fn settings_error(error: &SettingsError) -> anyhow::Error {
    anyhow!("{}: {}", error.place(&paths::display(&error.path)), error.message)
}

fn ensure_readable(path: &Path) -> anyhow::Result<()> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        fs::read_dir(path)?;
    } else {
        // Opening a FIFO would wait for a writer.
        ensure!(
            metadata.is_file(),
            "it is not a regular file; to check a stream, pipe it to `trainlint check -`"
        );
        fs::File::open(path)?;
    }
    Ok(())
}
