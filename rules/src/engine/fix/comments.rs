//! A safe fix keeps every comment. That is settled here for all rules, since no rule looks at comments.

use std::ops::Range;

use trainlint_analysis::python::syntax::Layout;

use crate::{Edit, Fix};

impl Fix {
    /// A comment that one edit takes out may be put back by any edit of the fix.
    pub(crate) fn keeps_comments(&self) -> bool {
        let Some(touched) = self.edits.iter().map(touched_comments).collect::<Option<Vec<_>>>() else {
            return false;
        };
        let touched = touched.concat();
        touched.iter().all(|comment| {
            let put_back: usize = self.edits.iter().map(|edit| edit.text.matches(comment).count()).sum();
            put_back >= touched.iter().filter(|other| *other == comment).count()
        })
    }
}

/// `None` if the file is past the limits of the parser.
fn touched_comments(edit: &Edit) -> Option<Vec<&str>> {
    if !edit.location.text().contains('#') {
        return Some(Vec::new());
    }
    let (text, replaced) = (edit.location.source.text(), Range::<usize>::from(edit.location.range));
    let layout = Layout::of(text)?;
    Some(layout.comments().filter(|comment| replaced.contains(&comment.start)).map(|it| &text[it]).collect())
}
