//! The globs of `exclude` and `per-file-ignores`.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

/// As in `.gitignore`: with a `/` before its end it is a path, and otherwise a name at any depth.
#[derive(Clone, Debug)]
pub struct Pattern {
    glob: Arc<GlobMatcher>,
    is_path: bool,
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        if written.starts_with('!') {
            return Err(format!("`{written}`: a pattern cannot be negated; name only what it should match"));
        }
        // One settings file serves every system, so a backslash separates folders everywhere.
        let text = written.replace('\\', "/");
        let text = text.trim_end_matches('/');
        let glob = GlobBuilder::new(text.trim_start_matches("./")).literal_separator(true).build();
        let glob = glob.map_err(|error| format!("`{written}` is not a valid pattern: {}", error.kind()))?;
        Ok(Self { glob: Arc::new(glob.compile_matcher()), is_path: text.contains('/') })
    }
}

impl Pattern {
    /// Whether the pattern, written in `folder`, names `path` itself.
    pub(crate) fn names(&self, folder: &Path, path: &Path) -> bool {
        if !self.is_path {
            return path.file_name().is_some_and(|name| self.glob.is_match(name));
        }
        let is_match =
            |relative| self.glob.is_match(relative) || self.glob.is_match(Path::new("/").join(relative));
        self.glob.is_match(path) || path.strip_prefix(folder).is_ok_and(is_match)
    }

    /// Whether it names `path`, or a folder between `folder` and it.
    pub(crate) fn covers(&self, folder: &Path, path: &Path) -> bool {
        path.ancestors().take_while(|above| !folder.starts_with(above)).any(|above| self.names(folder, above))
    }
}
