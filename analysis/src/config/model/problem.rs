//! The reasons why a config would not load.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Entry, Limit};
use crate::source::{Location, Unreadable};

#[derive(Clone, Debug)]
pub struct Problem {
    /// Always in the file that has the problem. For a problem with a base, it is that base's entry.
    pub location: Location,
    pub kind: ProblemKind,
}

#[derive(Clone, Debug)]
pub enum ProblemKind {
    /// No file is at this path.
    MissingBase(PathBuf),
    UnreadableBase(PathBuf, Unreadable),
    /// Two bases define the same top-level name. The problem is at the later base's entry.
    DuplicateBaseKey {
        earlier_base: Location,
        first: Arc<Entry>,
        second: Arc<Entry>,
    },
    /// A dict without `_delete_=True` is merged over something else. The problem is at the child's key.
    DictOverNonDict {
        child: Arc<Entry>,
        base: Arc<Entry>,
    },
    /// The files that lead from this one back to itself, which is first and last.
    Cycle(Vec<PathBuf>),
    Syntax,
    /// The file was given up, and all its values are unknown.
    Limit(Limit),
    /// Any other exception, by the name of its class.
    Raises {
        class: &'static str,
        message: String,
    },
}

impl Problem {
    /// The words by which a problem of encoding is known.
    pub(in crate::config) const SAVED_AS_UTF8: &str = "a config must be saved as UTF-8";

    /// Whether it is how the file is saved that is wrong, and not what it says.
    pub fn is_of_encoding(&self) -> bool {
        matches!(&self.kind, ProblemKind::Raises { message, .. } if message.contains(Self::SAVED_AS_UTF8))
    }

    /// Whether it is the error that Python gives for the file's code. [`ProblemKind::Syntax`] stands beside
    /// it for each statement that could not be understood.
    pub fn is_syntax_error(&self) -> bool {
        matches!(
            self.kind,
            ProblemKind::Raises { class: "SyntaxError" | "IndentationError" | "TabError", .. }
        ) && !self.is_of_encoding()
    }

    pub(in crate::config) fn raises(
        location: Location,
        class: &'static str,
        message: impl Into<String>,
    ) -> Self {
        Self { location, kind: ProblemKind::Raises { class, message: message.into() } }
    }
}

/// One line that does not repeat the problem's own location.
impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
        // From the config's own folder, which is where a base is looked for.
        let as_named = |path: &Path| {
            let folders = self.location.path().ancestors().skip(1).enumerate();
            let mut relative = folders.filter_map(|(up, folder)| {
                Some("../".repeat(up) + path.strip_prefix(folder).ok()?.to_str()?)
            });
            relative.next().unwrap_or_else(|| path.display().to_string()).replace('\\', "/")
        };
        match &self.kind {
            ProblemKind::MissingBase(path) => {
                write!(formatter, "the base `{}` does not exist", as_named(path))
            }
            ProblemKind::UnreadableBase(path, reason) => {
                write!(formatter, "the base `{}` cannot be read: {reason}", as_named(path))
            }
            ProblemKind::DuplicateBaseKey { first, second, .. }
                if first.key_location == second.key_location =>
            {
                write!(
                    formatter,
                    "two bases both inherit `{}` from {}",
                    first.key,
                    name(first.key_location.path())
                )
            }
            ProblemKind::DuplicateBaseKey { first, second, .. } => write!(
                formatter,
                "the bases {} and {} both define `{}`",
                name(first.key_location.path()),
                name(second.key_location.path()),
                first.key,
            ),
            ProblemKind::DictOverNonDict { child, base } => write!(
                formatter,
                "the dict `{}` cannot be merged into the base's {}; add `_delete_=True` to replace it",
                child.key,
                if base.value.is_none() { "None" } else { base.value.type_name() },
            ),
            ProblemKind::Cycle(files) => {
                let names: Vec<_> = files.iter().map(|file| name(file)).collect();
                write!(formatter, "the config inherits from itself: {}", names.join(" -> "))
            }
            ProblemKind::Syntax => formatter.write_str("syntax error"),
            ProblemKind::Limit(limit) => limit.fmt(formatter),
            ProblemKind::Raises { class, message } => write!(formatter, "{class}: {message}"),
        }
    }
}
