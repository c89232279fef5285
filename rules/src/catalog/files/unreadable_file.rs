use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use trainlint_analysis::TextRange;
use trainlint_analysis::source::{Location, Source};

use crate::engine::rule::rule;
use crate::{Finding, Rule};

pub(crate) static RULE: Rule = rule!("unreadable-file", Warning);

/// Reports that the file or folder at `path` was passed over.
pub fn finding(path: &Path, reason: impl Display) -> Finding {
    let location = Location::new(&Arc::new(Source::empty(path)), TextRange::default());
    let name = path.file_name().unwrap_or_default().display();
    Finding::new(&RULE, location, format!("`{name}` was not checked: {reason}"))
}
