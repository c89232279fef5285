//! Other public names of the same questions.

use super::{Call, Class, Expr, Function};

#[doc(hidden)]
impl<'p> Expr<'p> {
    pub fn label(self) -> Option<&'p str> {
        self.written_name()
    }
}

#[doc(hidden)]
impl<'p> Function<'p> {
    pub fn namesakes_elsewhere(self) -> Vec<Call<'p>> {
        self.calls_by_name_in_other_files()
    }

    pub fn unread_param(self, name: &str, user: Option<Class<'p>>) -> Option<Option<Expr<'p>>> {
        Some(self.unused_param(name, user)?.stored_as)
    }
}
