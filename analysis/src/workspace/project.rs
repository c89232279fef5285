//! Which project a file belongs to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Reader;
use crate::cache_key;

pub const SETTINGS_FILE: &str = "trainlint.toml";

pub(super) const ROOT_MARKERS: [&str; 4] = [SETTINGS_FILE, "pyproject.toml", "setup.py", ".git"];

/// A folder that holds one of these is a Python environment, whatever its name.
pub const ENVIRONMENT_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// Whether the path lies among the packages of a Python environment.
pub fn is_installed(path: &Path) -> bool {
    path.iter().any(|part| part == "site-packages" || part == "dist-packages")
}

/// Whether a folder of this name holds other people's code or a run's output, not the user's source.
pub fn is_skipped_folder(name: &str) -> bool {
    matches!(
        name,
        ".git"
            | ".hg"
            | ".svn"
            | ".eggs"
            | ".ipynb_checkpoints"
            | ".mypy_cache"
            | ".nox"
            | ".ruff_cache"
            | ".tox"
            | ".venv"
            | "__pycache__"
            | "dist-packages"
            | "node_modules"
            | "site-packages"
            | "venv"
            | "work_dirs"
    )
}

/// Whether it is the copy of a project's source that `setup.py` makes, which nobody runs or edits.
pub fn is_built_copy(folder: &Path) -> bool {
    let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    (name == "lib" || name.starts_with("lib.")) && folder.parent().is_some_and(|it| it.ends_with("build"))
}

cache_key!(MarkedRootOf(PathBuf) -> Option<Arc<Path>>);
cache_key!(RootOf(PathBuf) -> Arc<Path>);

impl Reader<'_> {
    /// The root of the project that holds `file`. It depends on the file alone, never on the command,
    /// so that the editor and CI agree.
    pub fn project_root(&self, file: &Path) -> Arc<Path> {
        let folder = file.parent().unwrap_or(file);
        self.memo(RootOf(folder.to_owned()), |reader| {
            reader.marked_root(folder).unwrap_or_else(|| reader.implied_root(folder).into())
        })
    }

    fn marked_root(&self, folder: &Path) -> Option<Arc<Path>> {
        self.memo(MarkedRootOf(folder.to_owned()), |reader| {
            if ROOT_MARKERS.iter().any(|marker| reader.kind(&folder.join(marker)).is_some()) {
                return Some(folder.into());
            }
            reader.marked_root(folder.parent()?)
        })
    }

    fn implied_root(&self, folder: &Path) -> PathBuf {
        let is_part =
            |folder: &&Path| folder.ends_with("configs") || self.is_file(&folder.join("__init__.py"));
        let outermost = folder.ancestors().filter(is_part).last();
        outermost.and_then(Path::parent).unwrap_or(folder).to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Overlay, Workspace};
    use super::*;

    #[test]
    fn the_root_is_a_marker_then_a_package_then_the_folder() {
        let paths =
            ["/a/setup.py", "/a/x/y.py", "/b/pkg/__init__.py", "/b/pkg/sub/m.py", "/c/configs/n/m.py"];
        let workspace =
            Workspace::new(Arc::new(paths.into_iter().map(|path| (path, "")).collect::<Overlay>()));
        for (file, root) in [
            ("/a/x/y.py", "/a"),
            ("/b/pkg/sub/m.py", "/b"),
            ("/c/configs/n/m.py", "/c"),
            ("/d/e/f.py", "/d/e"),
        ] {
            assert_eq!(&*workspace.reader().project_root(Path::new(file)), Path::new(root));
        }
    }
}
