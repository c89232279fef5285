//! The reason for a fault and its remedy, in both languages.

use std::fmt::Display;
use std::ops::Add;

use crate::Lang;

#[derive(PartialEq)]
pub(crate) struct Advice {
    pub(super) reason: Prose,
    pub(super) remedy: Prose,
}

impl Advice {
    pub(crate) fn new(reason: Prose, remedy: Prose) -> Self {
        Self { reason, remedy }
    }

    /// For a fault that has two causes.
    pub(crate) fn and(self, other: Self) -> Self {
        Self::new(self.reason.followed_by(other.reason), self.remedy.followed_by(other.remedy))
    }
}

/// Sentences, with no full stop after the last.
#[derive(Debug, Default, PartialEq)]
pub struct Prose {
    pub(crate) english: String,
    pub(crate) chinese: String,
}

/// Formats an English and a Chinese text. Both may name variables.
macro_rules! prose {
    ($english:literal, $chinese:literal $(,)?) => {
        $crate::engine::masks::Prose { english: format!($english), chinese: format!($chinese) }
    };
}
pub(crate) use prose;

impl Prose {
    pub fn get(&self, lang: Lang) -> &str {
        lang.pick(&self.english, &self.chinese)
    }

    /// Goes on with another sentence.
    pub(crate) fn followed_by(self, next: Self) -> Self {
        self + prose!(". ", "。") + next
    }
}

impl Add for Prose {
    type Output = Self;

    fn add(self, rest: Self) -> Self {
        Self { english: self.english + &rest.english, chinese: self.chinese + &rest.chinese }
    }
}

/// `1、2`, or `1、2、3、4、5、6…`
pub(crate) fn listed_in_chinese(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let named = Vec::from_iter(items.by_ref().take(6).map(|item| item.to_string()));
    named.join("、") + items.next().map_or("", |_| "…")
}
