//! Meaning, not spelling: a case gives the same findings with another layout, with comments, and with other
//! names for the variables whose values are visible.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use trainlint_analysis::TextRange;
use trainlint_analysis::python::semantic::{Expr, File, Origin, Program, Stmt};
use trainlint_analysis::python::syntax::{self, ExprKind, Layout, StmtKind};
use trainlint_rules::Finding;

use crate::assert_all;
use crate::case::{self, Case};
use crate::project::{Project, absolute, name_of};
use crate::verify;

/// The cure for many a rule and the cause of others, with brackets and quotes that do not pair up.
const MISLEADING: &str = "optimizer.zero_grad(); model.train(); sampler.set_epoch(epoch); scaler.unscale_(opt); \
    with torch.no_grad(): loss.detach().backward(; ignore_index=255, num_workers=64, Image.NEAREST, \
    if __name__ == '__main__: self.x = [f( _base_ = _delete_=True";

#[test]
fn spaces_change_no_finding() {
    assert_unchanged(|_, file| {
        let exprs = file.exprs().filter(|expr| is_free_form(*expr));
        let ends = exprs.flat_map(|expr| {
            let Range { start, end } = expr.location().range.into();
            let starts_line = file.tree().source.text()[..start].trim_end_matches([' ', '\t', '@']);
            let is_indent = starts_line.is_empty() || starts_line.ends_with('\n');
            if is_indent { vec![end] } else { vec![start, end] }
        });
        // Widths that vary keep two spellings of one expression from staying alike.
        BTreeSet::from_iter(ends).into_iter().map(|at| (at..at, " ".repeat(at % 3))).collect()
    });
}

#[test]
fn line_breaks_inside_brackets_change_no_finding() {
    assert_unchanged(|_, file| {
        bracketed_items(file).into_iter().map(|at| (at..at, format!("\n{}", " ".repeat(at % 7)))).collect()
    });
}

#[test]
fn comments_and_docstrings_change_no_finding() {
    assert_unchanged(|_, file| {
        let text = file.tree().source.text();
        let Some(layout) = Layout::of(text).filter(|_| !has_ignore_comments(file)) else { return Vec::new() };
        let line_ends = file.stmts().map(|stmt| layout.joined_line(stmt.location().range.start().into()).end);
        let trailing =
            BTreeSet::from_iter(line_ends).into_iter().map(|at| (at, format!("  # {at} {MISLEADING}")));
        let inner = bracketed_items(file).into_iter().map(|at| (at, format!("  # {at} {MISLEADING}\n")));
        let docstrings = file.stmts().filter_map(docstring_before);
        trailing.chain(inner).chain(docstrings).map(|(at, text)| (at..at, text)).collect()
    });
}

#[test]
fn renaming_a_variable_whose_value_is_visible_changes_no_finding() {
    let renamings = ["thing", "pretrained_model", "metric", "val_loss"].map(|new_name| {
        move |case: &Case, file: File| {
            let variables = visible_variables(case, file).into_iter().enumerate();
            let uses = variables.flat_map(|(number, uses)| uses.into_iter().map(move |it| (number, it)));
            uses.map(|(number, range)| (range, format!("{new_name}_{number}"))).collect()
        }
    });
    assert_all(&case::all(), |case| {
        (case.title.clone(), renamings.iter().flat_map(|rename| problems_after(rename, case)).collect())
    });
}

/// Replacements that do not overlap.
type Changes = Vec<(Range<usize>, String)>;

fn assert_unchanged(reword: impl Fn(&Case, File) -> Changes + Sync + Send) {
    assert_all(&case::all(), |case| (case.title.clone(), problems_after(&reword, case)));
}

/// Changes each Python file that parses, and compares the findings. The fixes must stay sound too.
fn problems_after(reword: impl Fn(&Case, File) -> Changes, case: &Case) -> Vec<String> {
    let plain = Project::new(&case.files);
    let workspace = plain.workspace();
    let reader = workspace.reader();
    let program = Program::new(&reader);
    let (mut files, mut changes) = (case.files.clone(), BTreeMap::new());
    for (name, text) in files.iter_mut().filter(|(name, _)| name.ends_with(".py")) {
        let Ok(file) = program.file(&absolute(name)) else { continue };
        if syntax::error_count(Arc::clone(&file.tree().source)) > 0 || file.tree().source.text() != text {
            continue;
        }
        let mut own = reword(case, file);
        own.sort_by_key(|(range, _)| range.start);
        own.iter().rev().for_each(|(range, new)| text.replace_range(range.clone(), new));
        changes.insert(name.clone(), own);
    }
    if files == case.files {
        return Vec::new();
    }
    let twin = Project::new(&files);
    let findings = twin.check();
    let mut problems = verify::soundness(&twin, &findings);
    let (before, after) = (places(case, &plain.check(), &BTreeMap::new()), places(case, &findings, &changes));
    if before != after {
        let texts = files.iter().map(|(name, text)| format!("--- {name}\n{}", text.replace(MISLEADING, "…")));
        problems
            .push(format!("the findings are {after:?} and not {before:?} in\n{}", String::from_iter(texts)));
    }
    problems
}

/// Each finding, with the line that it has in the case as it was written.
fn places(case: &Case, findings: &[Finding], changes: &BTreeMap<String, Changes>) -> Vec<String> {
    let place = |finding: &Finding| {
        let name = name_of(finding.location.path());
        let line = match changes.get(&name) {
            Some(changes) => {
                let offset = offset_before(changes, finding.location.range.start().into());
                case.files[&name][..offset].matches('\n').count() + 1
            }
            None => finding.location.start().line as usize,
        };
        format!("{name}:{line}: {} {}", finding.rule.name, finding.severity.name())
    };
    findings.iter().map(place).collect()
}

fn offset_before(changes: &Changes, mut offset: usize) -> usize {
    for (range, new) in changes {
        if offset <= range.start {
            break;
        }
        offset =
            offset.checked_sub(new.len()).map_or(range.start, |rest| (rest + range.len()).max(range.start));
    }
    offset
}

/// False inside an f-string and inside mmengine's `{{_base_.name}}`, where spaces count.
fn is_free_form(expr: Expr) -> bool {
    !expr.ancestors().any(|outer| matches!(outer.kind(), ExprKind::FString(_) | ExprKind::Set(_)))
}

/// These belong to their line, and a line takes only one.
fn has_ignore_comments(file: File) -> bool {
    file.tree().source.text().contains("trainlint")
}

/// Where each argument, index and item of a list or a dict starts.
fn bracketed_items(file: File) -> BTreeSet<usize> {
    let items = |expr: Expr| -> Vec<TextRange> {
        match expr.kind() {
            // A lone generator shares the call's parentheses.
            ExprKind::Call { args, .. } => args
                .iter()
                .map(|arg| arg.range)
                .filter(|arg| arg.end() < expr.location().range.end())
                .collect(),
            ExprKind::List(_) | ExprKind::Dict(_) => expr.children().map(|it| it.location().range).collect(),
            ExprKind::Subscript { index, .. } => vec![expr.at(*index).location().range],
            _ => Vec::new(),
        }
    };
    let exprs = file.exprs().filter(|expr| is_free_form(*expr) && !has_ignore_comments(file));
    exprs.flat_map(items).map(|range| range.start().into()).collect()
}

/// For the first statement of a file, a class or a function, a docstring to put before it.
fn docstring_before(stmt: Stmt) -> Option<(usize, String)> {
    let has_room =
        stmt.parent().is_none_or(|outer| matches!(outer.kind(), StmtKind::Function(_) | StmtKind::Class(_)));
    let start = usize::from(stmt.location().range.start());
    let indent = stmt.file.tree().source.text()[..start].rsplit('\n').next()?;
    if !has_room || stmt.block().first() != Some(&stmt.id) || !indent.trim().is_empty() {
        return None;
    }
    Some((start, format!("\"\"\"Usage:\n\n{MISLEADING}\n{indent}\"\"\"\n{indent}")))
}

/// For each variable or attribute of `self` that only ever holds a visible value, where its name is written.
fn visible_variables(case: &Case, file: File) -> Vec<Vec<Range<usize>>> {
    // A config's variables are its keys.
    if case.is_config {
        return Vec::new();
    }
    let mut uses = BTreeMap::<_, Vec<Expr>>::new();
    for expr in file.exprs() {
        let name = expr.as_name().or_else(|| Some(expr.as_attribute()?.1));
        uses.entry(name).or_default().push(expr);
    }
    let is_renamable = |name: &str, uses: &[Expr]| {
        let holds_visible = |used: &Expr| {
            let is_variable = used.as_name().is_some() || used.self_class().is_some();
            is_variable
                && used.assigned_value().unwrap_or(*used).initial_values().all(|it| is_visible(it, *used))
        };
        let arguments = file.calls().filter(|call| call.written_keyword(name).is_some()).count();
        // Any other mention may be a parameter, an import or a `getattr`, which would have to change too.
        let words =
            case.files.values().flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '_'));
        uses.iter().any(|used| used.assigned_value().is_some())
            && uses.iter().all(holds_visible)
            && words.filter(|word| *word == name).count() == uses.len() + arguments
    };
    let variables = uses.iter().filter_map(|(name, uses)| Some(((*name)?, uses)));
    let ranges = |(name, uses): (&str, &Vec<Expr>)| {
        let ends = uses.iter().map(|used| usize::from(used.location().range.end()));
        ends.map(|end| end - name.len()..end).collect()
    };
    variables.filter(|(name, uses)| is_renamable(name, uses)).map(ranges).collect()
}

/// A constant, an object whose class is known, or the result of a library's loss.
fn is_visible(origin: Origin, holder: Expr) -> bool {
    let Some(call) = origin.as_call() else {
        // A framework reads attributes such as `self.data_num_workers` by their names.
        return holder.as_name().is_some() && origin.as_expr().and_then(Expr::value).is_some();
    };
    let is_class = call.library_name().is_some_and(|name| {
        name.framework().is_some()
            && name.leaf().starts_with(char::is_uppercase)
            && !name.leaf().ends_with("Tensor")
    });
    is_class || origin.instance_of().is_some() || !call.losses().is_empty()
}
