//! The parts of Python and its library that configs use.

mod builtins;
mod dicts;
mod formatting;
mod modules;
mod numbers;
mod sequences;
mod strings;

pub(super) use self::builtins::builtin;
pub(crate) use self::dicts::DELETE_KEY;
pub(super) use self::dicts::is_dict_method;
pub(super) use self::modules::member;
use crate::words::is_among;

/// Whether a method of this name leaves its receiver and arguments alone, whatever the receiver is.
pub(super) fn is_harmless_method(name: &str) -> bool {
    is_among(
        name,
        "copy count endswith format get index items join keys lower lstrip replace rsplit rstrip split \
 startswith strip upper values",
    )
}
