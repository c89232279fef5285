//! What the paths of the command name.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use trainlint_analysis::config::is_loadable;
use trainlint_rules::annotations;

use crate::cli::paths;
use crate::cli::terminal::printable;

/// The paths are absolute, and exist.
pub(super) enum Target {
    Config(PathBuf),
    /// Folders and files, of masks or of annotations.
    Files(Vec<PathBuf>),
}

impl Target {
    pub(super) fn new(given: &[PathBuf]) -> anyhow::Result<Self> {
        let shown = |path: &Path| printable(&paths::display(path)).into_owned();
        let mut all = Vec::from_iter(given.iter().map(|path| paths::absolute(path)));
        all.sort();
        all.dedup();
        for path in &all {
            path.metadata().with_context(|| format!("cannot read {}", shown(path)))?;
        }
        match all.iter().find(|path| path.is_file() && is_loadable(path) && !annotations::is_coco_file(path))
        {
            None => Ok(Self::Files(all)),
            Some(config) if all.len() == 1 => Ok(Self::Config(config.clone())),
            Some(config) => bail!(
                "{} is read as a config, and cannot be checked together with other paths; \
                give one config, or only folders and mask files",
                shown(config)
            ),
        }
    }

    /// The file whose settings apply. Several paths have those of the nearest folder that holds them all.
    pub(super) fn settings_file(&self) -> PathBuf {
        let path = match self {
            Self::Config(path) => path,
            Self::Files(all) => {
                let holds_all = |folder: &&Path| all.iter().all(|path| path.starts_with(folder));
                all[0].ancestors().find(holds_all).unwrap_or(&all[0])
            }
        };
        // Settings are those of the folder that holds a file, so a folder is asked about through a name inside it.
        if path.is_dir() { path.join("mask") } else { path.to_owned() }
    }
}
