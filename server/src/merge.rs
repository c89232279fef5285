//! One cause gives one finding, however many files it breaks. `check` and the editor's workspace check use it.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use trainlint_analysis::frameworks::stock::is_stock;
use trainlint_analysis::source::Location;
use trainlint_analysis::workspace::Reader;
use trainlint_rules::wording::counted;
use trainlint_rules::{Cause, Finding, Related};

/// The message of the related places that stand for the merged findings.
pub const ALSO_HERE: &str = "The same cause affects this file";

#[derive(Clone)]
pub struct Key {
    identity: Identity,
    /// Whether the finding is in the file that has the mistake, and not in one that inherits it.
    is_origin: bool,
}

/// Findings that are equal in this are one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    cause: Cause,
    project: Arc<Path>,
    /// Folders may have different settings, and an error must not hide behind a note.
    level: &'static str,
    /// Counts the findings of one file with this cause, so that a file checked alone keeps them all.
    occurrence: usize,
}

/// The key of each of the `findings`, or `None` for one that is never merged.
pub fn keys(reader: &Reader, findings: &[Finding]) -> Vec<Option<Key>> {
    let mut counts = FxHashMap::<_, usize>::default();
    let key = |finding: &Finding| {
        let (cause, path) = (finding.cause()?, finding.location.path());
        // A framework's own slips have no cause for the user to mend, and whoever asks for them wants each file.
        let is_frameworks = |location: &Location| is_stock(reader, location.path());
        // But the heirs of a base that does not load only point to it.
        if finding.rule.name != "config-load-error"
            && is_frameworks(&finding.location)
            && finding.related.iter().all(|it| is_frameworks(&it.location))
        {
            return None;
        }
        let count = counts.entry((path.to_owned(), cause.clone())).or_default();
        *count += 1;
        let (project, level) = (reader.project_root(path), finding.severity.name());
        let is_origin = cause.is_shown_best_by(finding);
        Some(Key { identity: Identity { cause, project, level, occurrence: *count }, is_origin })
    };
    findings.iter().map(key).collect()
}

/// For each key its first origin, or else its first item, with the other items in order.
pub fn group<'k, T>(items: impl Iterator<Item = (Option<&'k Key>, T)>) -> Vec<(T, Vec<T>)> {
    let mut groups: Vec<(T, Vec<T>)> = Vec::new();
    let (mut indices, mut with_origin) = (FxHashMap::default(), FxHashSet::default());
    for (key, item) in items {
        let index = key.map_or(groups.len(), |key| *indices.entry(&key.identity).or_insert(groups.len()));
        let is_first_origin = key.is_some_and(|key| key.is_origin) && with_origin.insert(index);
        match groups.get_mut(index) {
            Some((first, others)) if is_first_origin => {
                others.insert(0, std::mem::replace(first, item));
            }
            Some((_, others)) => others.push(item),
            None => groups.push((item, Vec::new())),
        }
    }
    groups
}

/// `message`, for a finding that stands for `others` as well.
pub fn counting(message: &str, others: usize) -> String {
    if others == 0 {
        message.to_owned()
    } else {
        format!("{message} (also in {})", counted(others, "other file"))
    }
}

/// The first finding of each cause, with the places of the later ones as related places.
pub fn merged(reader: &Reader, findings: &[Finding]) -> Vec<Finding> {
    let keys = keys(reader, findings);
    let merge = |(first, later): (&Finding, Vec<&Finding>)| {
        let mut finding = Finding { message: counting(&first.message, later.len()), ..first.clone() };
        let place =
            |other: &&Finding| Related { location: other.location.clone(), message: ALSO_HERE.into() };
        finding.related.extend(later.iter().map(place));
        finding
    };
    let mut merged: Vec<_> =
        group(keys.iter().map(Option::as_ref).zip(findings)).into_iter().map(merge).collect();
    merged.sort_by(|a, b| {
        (a.location.path(), a.location.range.start()).cmp(&(b.location.path(), b.location.range.start()))
    });
    merged
}

/// A merged finding's own evidence, and the places of the findings that it stands for.
pub fn split_related(finding: &Finding) -> (&[Related], Vec<&Location>) {
    let own = finding.related.iter().take_while(|related| related.message != ALSO_HERE).count();
    let (evidence, others) = finding.related.split_at(own);
    (evidence, others.iter().map(|other| &other.location).collect())
}
