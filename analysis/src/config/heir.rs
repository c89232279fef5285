//! What a config hands on.

use std::sync::Arc;

use super::{Base, Config};
use crate::source::{Location, Source};

impl Config {
    /// A config, in no file, that inherits from this one and sets nothing.
    pub fn empty_heir(self: &Arc<Self>) -> Self {
        let source = Arc::new(Source::empty(&self.path().with_extension("heir")));
        let base = Base {
            location: Location::new(&source, Default::default()),
            path: Some(self.path().to_owned()),
            scope: None,
            config: Some(Arc::clone(self)),
        };
        Self {
            package_paths: self.package_paths.clone(),
            source,
            tree: None,
            mode: self.mode,
            bases: vec![base],
            inherited: Arc::clone(&self.values),
            own: Arc::default(),
            values: Arc::clone(&self.values),
            assignments: Vec::new(),
            reads: Default::default(),
            base_reads: Default::default(),
            problems: Vec::new(),
            steps: self.steps,
        }
    }
}
