//! Paths as the user gives and reads them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use same_file::is_same_file;
use trainlint_analysis::workspace::normalize;

static WORKING_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());

pub fn absolute(path: &Path) -> PathBuf {
    normalize(&WORKING_FOLDER.join(path))
}

/// Relative to the working folder if it lies under it, and with `/` on every system.
pub fn display(path: &Path) -> String {
    let relative = path.strip_prefix(&*WORKING_FOLDER).unwrap_or(path);
    let text = if relative.as_os_str().is_empty() { ".".into() } else { relative.to_string_lossy() };
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

/// The root of the repository that a CI job checked out, if the job runs in a folder below it.
pub fn checkout() -> Option<&'static Path> {
    static CHECKOUT: LazyLock<Option<&Path>> = LazyLock::new(|| {
        let named = ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"].into_iter().find_map(std::env::var_os)?;
        // The variable may spell the folder through a link.
        let workspace = WORKING_FOLDER.ancestors().find(|it| is_same_file(it, &named).unwrap_or(false))?;
        // GitHub's checkout action can put the repository in a folder of the workspace.
        let inside = WORKING_FOLDER.ancestors().take_while(|folder| folder.starts_with(workspace));
        let root = inside.filter(|folder| folder.join(".git").exists()).last().unwrap_or(workspace);
        if root == *WORKING_FOLDER { None } else { Some(root) }
    });
    *CHECKOUT
}

/// As GitHub and GitLab name a file: from the root of the repository, whichever folder the job runs in.
pub fn in_checkout(path: &Path) -> String {
    display(checkout().and_then(|root| path.strip_prefix(root).ok()).unwrap_or(path))
}
