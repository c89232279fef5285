use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::iter::successors;

use trainlint_analysis::source::Location;
use trainlint_analysis::workspace::Reader;
use trainlint_analysis::{TextRange, TextSize};

use super::partly_analysed;
use crate::engine::ignores::{Ignore, Ignores, Scope, place};
use crate::engine::rule::rule;
use crate::engine::settings::Settings;
use crate::spelling::nearest;
use crate::{Edit, Finding, Fix, Rule, all_rules, rule_named};

pub(crate) static RULE: Rule = rule!("unused-ignore", Info);

/// `findings` are those of every rule, before any is silenced.
pub(crate) fn check(
    reader: &Reader,
    ignores: &Ignores,
    findings: &[Finding],
    settings: &Settings,
) -> Vec<Finding> {
    // A comment may be needed in the part of the file that could not be read.
    let is_complete = findings.iter().all(|finding| *finding.rule != partly_analysed::RULE);
    let places: BTreeSet<_> = findings.iter().map(place).collect();
    let unsilenced = LazyCell::new(|| unsilenced_by_statement(reader, ignores, findings));
    let mut reports = Vec::new();
    for comment in &ignores.comments {
        if comment.scope == Scope::Nothing {
            let message = "This comment silences nothing: write `# trainlint: ignore[rule-name]`";
            reports.push(Finding::new(&RULE, Location::new(ignores.source, comment.range), message));
            continue;
        }
        for (index, &name) in comment.names.iter().enumerate() {
            let location = Location::new(ignores.source, name);
            let is_used =
                || ignores.reach(comment, name).is_some_and(|reach| places.range(reach).next().is_some());
            match rule_named(location.text()) {
                None => reports.push(unknown(location)),
                // Only `preflight` could tell whether one of the project's runs needs it.
                Some(rule) if rule.runs_on_traces() && !settings.runs().is_empty() => {}
                Some(rule)
                    if is_complete
                        && (rule.runs_on_files() || *rule == partly_analysed::RULE)
                        && !is_used() =>
                {
                    let fix = removal(ignores, comment, index);
                    let is_meant = |(it, stmt): &&(Finding, TextRange)| {
                        it.rule == rule && stmt.intersect(comment.lines).is_some()
                    };
                    reports.push(match unsilenced.iter().find(is_meant) {
                        Some((nearest, _)) => misplaced(location, nearest, fix),
                        None => unused(location, comment.scope, fix),
                    });
                }
                Some(_) => {}
            }
        }
    }
    reports
}

/// The findings that no comment silences, each with the range of the innermost statement that holds it.
fn unsilenced_by_statement(
    reader: &Reader,
    ignores: &Ignores,
    findings: &[Finding],
) -> Vec<(Finding, TextRange)> {
    let mut findings = findings.to_vec();
    ignores.remove_silenced(&mut findings);
    let placed = |finding: Finding| {
        let (tree, start) = (reader.tree(finding.location.path()).ok()?, finding.location.range.start());
        let last = tree.stmts[..tree.stmts.partition_point(|stmt| stmt.range.start() <= start)].last();
        let mut around = successors(last, |stmt| Some(&tree[stmt.parent?]));
        let range = around.find(|stmt| stmt.range.contains(start))?.range;
        Some((finding, range))
    };
    findings.into_iter().filter_map(placed).collect()
}

fn unused(name: Location, scope: Scope, removal: Fix) -> Finding {
    let scope = if scope == Scope::File { "in this file" } else { "here" };
    let message = format!("`{}` reports nothing {scope}, so it need not be ignored", name.text());
    // `with_fix` would protect the very comment that is to go.
    Finding { fixes: vec![removal], ..Finding::new(&RULE, name, message) }
}

/// The comment may be meant for `nearest`, as one above a call of several lines is.
fn misplaced(name: Location, nearest: &Finding, removal: Fix) -> Finding {
    let message = format!("`{}` reports nothing on this line; a comment covers one line only", name.text());
    let finding = Finding::new(&RULE, name, message).with_fix(Fix { safe: false, ..removal });
    finding.with_related(nearest.location.clone(), "to silence this finding, put the comment on its line")
}

fn unknown(location: Location) -> Finding {
    let message = format!("No rule is named `{}`", location.text());
    let Some(meant) = nearest(location.text(), all_rules().map(|rule| rule.name)) else {
        return Finding::new(&RULE, location, message);
    };
    let fix = Fix::new(format!("Change it to `{meant}`"), false, [Edit::replace(location.clone(), meant)]);
    Finding::new(&RULE, location, format!("{message}; did you mean `{meant}`?")).with_fix(fix)
}

/// Removes the name at `index`, or the whole comment if it has no other.
fn removal(ignores: &Ignores, comment: &Ignore, index: usize) -> Fix {
    let delete = |range| [Edit::delete(Location::new(ignores.source, range))];
    let name = comment.names[index];
    let range = match (comment.names[..index].last(), comment.names.get(index + 1)) {
        (_, Some(next)) => TextRange::new(name.start(), next.start()),
        (Some(previous), None) => TextRange::new(previous.end(), name.end()),
        (None, None) => {
            // A reason that someone wrote down may be worth keeping.
            let has_reason = comment.with_reason != comment.range;
            let range = with_spacing(ignores.source.text(), comment.with_reason);
            return Fix::new("Remove the comment", !has_reason, delete(range));
        }
    };
    Fix::new(format!("Remove `{}` from the comment", ignores.text(name)), true, delete(range))
}

/// Widens the range of a comment over the spaces, or the line, that it would leave behind.
fn with_spacing(text: &str, comment: TextRange) -> TextRange {
    let before = text[..comment.start().into()].trim_end_matches([' ', '\t']);
    let after = text[comment.end().into()..].trim_start_matches([' ', '\t']);
    let start_of = |rest: &str| TextSize::of(text) - TextSize::of(rest);
    if after.starts_with('#') {
        TextRange::new(comment.start(), start_of(after))
    } else if before.is_empty() || before.ends_with('\n') {
        TextRange::new(TextSize::of(before), start_of(after.split_once('\n').map_or("", |(_, rest)| rest)))
    } else {
        TextRange::new(TextSize::of(before), start_of(after))
    }
}
