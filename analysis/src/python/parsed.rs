//! A workspace parses each file once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::syntax::{self, Tree};
use crate::cache_key;
use crate::source::Unreadable;
use crate::workspace::Reader;

cache_key!(TreeOf(PathBuf) -> Result<Arc<Tree>, Unreadable>);

impl Reader<'_> {
    pub fn tree(&self, path: &Path) -> Result<Arc<Tree>, Unreadable> {
        self.memo(TreeOf(path.to_owned()), |reader| syntax::parse(reader.source(path)?).map(Arc::new))
    }
}
