//! Ignore comments: reading them, obeying them and writing them.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};
use trainlint_analysis::python::syntax::Layout;
use trainlint_analysis::source::{Location, Source};
use trainlint_analysis::{TextRange, TextSize};

use crate::spelling::nearest;
use crate::{Edit, Finding};

/// A Chinese input method gives the full-width colon and comma.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"#[ \t]*trainlint[ \t]*[:：][ \t]*(?<verb>[A-Za-z_-]+)(?:[ \t]*\[(?<names>[^\]#]*)\])?[^#]*")
        .expect("the pattern is valid")
});

/// What other linters say, and people therefore try.
const FOREIGN_VERBS: [&str; 4] = ["disable", "noqa", "off", "skip"];

/// The ignore comments of one file.
pub(crate) struct Ignores<'s> {
    pub source: &'s Arc<Source>,
    pub comments: Vec<Ignore>,
    layout: Layout<'s>,
}

pub(crate) struct Ignore {
    /// From its `#` to its `]`, or to the end of its verb.
    pub range: TextRange,
    /// Up to the next `#`, so with any reason that follows.
    pub with_reason: TextRange,
    pub names: Vec<TextRange>,
    pub scope: Scope,
    /// The lines that it stands on or over. Neither end goes back from one comment to the next.
    pub lines: TextRange,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Lines,
    File,
    /// It is malformed.
    Nothing,
}

/// A finding's rule and start. In this order, the findings that one name silences are neighbours.
type Place<'a> = (&'a str, TextSize);

pub(crate) fn place(finding: &Finding) -> Place<'static> {
    (finding.rule.name, finding.location.range.start())
}

impl<'s> Ignores<'s> {
    /// `None` if the file has none, which is quick to tell.
    pub fn find(source: &'s Arc<Source>) -> Option<Self> {
        memchr::memmem::find(source.text().as_bytes(), b"trainlint")?;
        Self::read(source).filter(|ignores| !ignores.comments.is_empty())
    }

    pub fn read(source: &'s Arc<Source>) -> Option<Self> {
        let text = Some(source.text()).filter(|text| !text.is_empty())?;
        let mut ignores = Self { source, comments: Vec::new(), layout: Layout::of(text)? };
        for comment in ignores.layout.comments() {
            for found in DIRECTIVE.captures_iter(&text[comment.clone()]) {
                let ignore = ignores.parse(comment.start, &found);
                ignores.comments.extend(ignore);
            }
        }
        Some(ignores)
    }

    pub fn text(&self, range: TextRange) -> &'s str {
        &self.source.text()[range]
    }

    /// The places at which the `name` in `comment` silences a finding.
    pub fn reach(&self, comment: &Ignore, name: TextRange) -> Option<RangeInclusive<Place<'s>>> {
        let (start, end) = match comment.scope {
            Scope::Lines => (comment.lines.start(), comment.lines.end()),
            Scope::File => (TextSize::new(0), TextSize::new(u32::MAX)),
            Scope::Nothing => return None,
        };
        Some((self.text(name), start)..=(self.text(name), end))
    }

    pub fn remove_silenced(&self, findings: &mut Vec<Finding>) {
        let mut kept: BTreeSet<Place> = findings.iter().map(place).collect();
        for comment in &self.comments {
            for reach in comment.names.iter().filter_map(|&name| self.reach(comment, name)) {
                while let Some(&silenced) = kept.range(reach.clone()).next() {
                    kept.remove(&silenced);
                }
            }
        }
        findings.retain(|finding| kept.contains(&place(finding)));
    }

    fn parse(&self, comment_start: usize, found: &Captures) -> Option<Ignore> {
        let in_file =
            |range: Range<usize>| text_range(comment_start + range.start..comment_start + range.end);
        let (whole, verb, list) = (found.get(0)?, found.name("verb")?, found.name("names"));
        let mut names = Vec::new();
        if let Some(list) = list {
            let mut at = list.start();
            for piece in list.as_str().split_inclusive(is_separator) {
                let name = piece.trim_end_matches(is_separator);
                names.extend((!name.is_empty()).then(|| in_file(at..at + name.len())));
                at += piece.len();
            }
        }
        let scope = match verb.as_str() {
            "ignore" if !names.is_empty() => Scope::Lines,
            "ignore-file" if !names.is_empty() => Scope::File,
            verb if FOREIGN_VERBS.contains(&verb) || nearest(verb, ["ignore", "ignore-file"]).is_some() => {
                Scope::Nothing
            }
            // Prose that happens to start with our name.
            _ => return None,
        };
        let range = in_file(whole.start()..list.map_or(verb.end(), |list| list.end() + 1));
        let with_reason = in_file(whole.start()..whole.start() + whole.as_str().trim_end().len());
        Some(Ignore { range, with_reason, names, scope, lines: self.lines_under(comment_start) })
    }

    /// The comment's own line and, if it stands alone, those down to the next that is not a comment.
    fn lines_under(&self, comment_start: usize) -> TextRange {
        let text = self.source.text();
        let first = self.layout.joined_line(comment_start);
        let own = text_range(first.clone());
        // The comments of one block all end where its first does.
        if let Some(above) = self.comments.last().filter(|above| above.lines.contains_range(own)) {
            return TextRange::new(own.start(), above.lines.end());
        }
        let mut last = first.clone();
        while text[last.clone()].trim_start().starts_with('#')
            && let Some(length) = text[last.end..].find('\n')
        {
            last = self.layout.joined_line(last.end + length + 1);
        }
        text_range(first.start..last.end)
    }

    pub fn edit(&self, offset: TextSize, rules: &[&str]) -> Option<Edit> {
        let passed = self.comments.partition_point(|comment| comment.lines.end() < offset);
        let mut here = self.comments[passed..].iter().take_while(|comment| comment.lines.start() <= offset);
        let (at, text) = match here.find(|comment| comment.scope == Scope::Lines) {
            Some(comment) => {
                let is_new = |rule: &&&str| comment.names.iter().all(|&name| self.text(name) != **rule);
                (
                    comment.names.last()?.end(),
                    rules.iter().filter(is_new).flat_map(|rule| [", ", rule]).collect(),
                )
            }
            None => {
                let end = text_range(self.layout.joined_line(offset.into())).end();
                (end, format!("  # trainlint: ignore[{}]", rules.join(", ")))
            }
        };
        (!text.is_empty()).then(|| Edit::replace(Location::new(self.source, TextRange::empty(at)), text))
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | '，' | '、')
}

fn text_range(range: Range<usize>) -> TextRange {
    TextRange::new(TextSize::new(range.start as u32), TextSize::new(range.end as u32))
}
