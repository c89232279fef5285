//! What must hold for each case. Every function returns its problems, so that one run shows them all.

use similar::TextDiff;
use trainlint_analysis::python::semantic::Program;
use trainlint_analysis::python::syntax::Layout;
use trainlint_analysis::source::{Location, Source};
use trainlint_rules::fix::{self, FixedFile};
use trainlint_rules::{Finding, Fix, Related, rule_named};

use crate::case::Case;
use crate::marks::{Claim, Mark};
use crate::project::{Project, absolute, describe, name_of};
use crate::reveal;

pub fn case(case: &Case) -> Vec<String> {
    let project = Project::new(&case.files);
    let findings = project.check();
    let mut problems =
        [expected_findings(case, &findings), expected_notes(case, &findings), reveals(case, &project)]
            .concat();
    for finding in &findings {
        problems.extend(finding.fixes.iter().filter_map(|fix| one_fix(&project, &findings, finding, fix)));
    }
    problems.extend(all_fixes(case, &project));
    problems
}

pub fn expected_findings(case: &Case, findings: &[Finding]) -> Vec<String> {
    let (mut problems, mut unmatched) = (Vec::new(), Vec::from_iter(findings));
    for mark in &case.marks {
        let Claim::Finding { rule, level, message, fix } = &mark.claim else { continue };
        let level =
            level.as_deref().or(rule_named(rule).map(|rule| rule.severity.name())).unwrap_or_default();
        let message = message.as_deref().unwrap_or_default();
        let meets = |finding: &&Finding| {
            (finding.rule.name, finding.severity.name()) == (rule, level)
                && finding.message.contains(message)
                && fix.as_deref().is_none_or(|grade| grade == grade_of_fix(finding))
                && is_at(&finding.location, mark)
        };
        match unmatched.iter().position(meets) {
            Some(index) => drop(unmatched.remove(index)),
            None => problems.push(about(case, mark, &format!("missing {rule} {level} {message} {fix:?}"))),
        }
    }
    let excerpt = |finding: &Finding| finding.location.text().lines().next().unwrap_or_default().to_owned();
    problems.extend(
        unmatched.iter().map(|finding| format!("unexpected {}\n{}", describe(finding), excerpt(finding))),
    );
    problems
}

fn grade_of_fix(finding: &Finding) -> &'static str {
    finding.preferred_fix().map_or("none", |fix| if fix.safe { "safe" } else { "unsafe" })
}

pub fn expected_notes(case: &Case, findings: &[Finding]) -> Vec<String> {
    let notes = || findings.iter().flat_map(|finding| &finding.related);
    let marks: Vec<_> = case
        .marks
        .iter()
        .filter_map(|mark| if let Claim::Note(text) = &mark.claim { Some((mark, text)) } else { None })
        .collect();
    if marks.is_empty() {
        return Vec::new();
    }
    let meets = |note: &Related, (mark, text): &(&Mark, &String)| {
        is_at(&note.location, mark) && note.message.contains(*text)
    };
    let missing = marks.iter().filter(|mark| !notes().any(|note| meets(note, mark)));
    let missing = missing.map(|(mark, text)| about(case, mark, &format!("missing note: {text}")));
    let unexpected = notes().filter(|note| !marks.iter().any(|mark| meets(note, mark))).map(|note| {
        let (path, line) = (name_of(note.location.path()), note.location.start().line);
        format!("{path}:{line}: unexpected note: {}", note.message)
    });
    missing.chain(unexpected).collect()
}

fn reveals(case: &Case, project: &Project) -> Vec<String> {
    let workspace = project.workspace();
    let reader = workspace.reader();
    let mut problems = Vec::new();
    for mark in &case.marks {
        let Claim::Reveal { question, answer } = &mark.claim else { continue };
        let program = Program::new(&reader);
        match reveal::answer(program.file(&absolute(&mark.path)).unwrap(), mark.line, question) {
            Ok(given) if given == *answer => {}
            Ok(given) => {
                problems.push(about(case, mark, &format!("the {question} is {given}, not {answer}")))
            }
            Err(problem) => problems.push(about(case, mark, &problem)),
        }
    }
    problems
}

fn is_at(location: &Location, mark: &Mark) -> bool {
    location.start().line == mark.line && name_of(location.path()) == mark.path
}

fn about(case: &Case, mark: &Mark, problem: &str) -> String {
    let code = case.files[&mark.path].lines().nth(mark.line as usize - 1).unwrap_or_default();
    format!("{}:{}: {problem}\n{}", mark.path, mark.line, code.trim())
}

/// Nothing panicked, every range is a range of its text, every fix parses, and a safe one keeps every comment.
pub fn soundness(project: &Project, findings: &[Finding]) -> Vec<String> {
    let mut problems = Vec::new();
    for finding in findings {
        if finding.rule.name == "unreadable-file" && finding.message.contains("bug") {
            problems.push(describe(finding));
        }
        let edits = finding.fixes.iter().flat_map(|fix| &fix.edits).map(|edit| &edit.location);
        let mut locations =
            finding.related.iter().map(|it| &it.location).chain(edits).chain([&finding.location]);
        if !locations.all(is_in_bounds) {
            problems.push(format!("a range of {} is not a range of its text", finding.rule.name));
            continue;
        }
        for fix in &finding.fixes {
            // To remove an ignore comment is the whole point of that rule's fix.
            let must_keep_comments = fix.safe && finding.rule.name != "unused-ignore";
            let fault = match fix::apply(&project.files, fix) {
                Err(refusal) => format!("is refused: {refusal}"),
                Ok(changed) if must_keep_comments && changed.iter().any(drops_comment) => {
                    format!(
                        "is safe, but drops a comment\n{}",
                        changed.iter().map(file_diff).collect::<String>()
                    )
                }
                Ok(_) => continue,
            };
            problems.push(format!("the fix \"{}\" of {}\n{fault}", fix.title, describe(finding)));
        }
    }
    problems
}

fn is_in_bounds(location: &Location) -> bool {
    location.source.text().get(std::ops::Range::<usize>::from(location.range)).is_some()
}

fn drops_comment(file: &FixedFile) -> bool {
    let [before, after] = [&file.before, &file.after].map(|bytes| {
        let source = Source::decode(&file.path, bytes.clone()).unwrap();
        let layout = Layout::of(source.text()).unwrap();
        layout.comments().map(|comment| source.text()[comment].to_owned()).collect::<Vec<_>>()
    });
    before.iter().any(|comment| !after.contains(comment))
}

/// Applied alone, a fix parses, removes a finding of its rule and brings no new one.
fn one_fix(project: &Project, before: &[Finding], finding: &Finding, fix: &Fix) -> Option<String> {
    let title = format!("the fix \"{}\" of {}", fix.title, describe(finding));
    let changed = match fix::apply(&project.files, fix) {
        Ok(changed) => changed,
        Err(refusal) => {
            let edits =
                fix.edits.iter().map(|edit| format!("\n{:?} -> {:?}", edit.location.text(), edit.text));
            return Some(format!("{title}\nis refused: {refusal}{}", edits.collect::<String>()));
        }
    };
    let after = project.with(&changed).check();
    let count =
        |findings: &[Finding], like: &Finding| findings.iter().filter(|it| it.rule == like.rule).count();
    let fault = match after.iter().find(|new| count(&after, new) > count(before, new)) {
        Some(new) => format!("brings {}", describe(new)),
        None if count(&after, finding) == count(before, finding) => "leaves the finding".to_owned(),
        None => return None,
    };
    Some(format!("{title}\n{fault}\n{}", changed.iter().map(file_diff).collect::<String>()))
}

/// Applied together, the preferred fixes give the `fixed` fences, and a second run changes nothing.
fn all_fixes(case: &Case, project: &Project) -> Vec<String> {
    let fixed = project.fix_all();
    let result = project.with(&fixed.files);
    let refused =
        fixed.refused.iter().map(|(finding, why)| format!("not fixed  {}\n{why}", describe(finding)));
    let mut problems: Vec<_> = refused.collect();
    for (name, expected) in &case.fixed {
        if result.text(name) != *expected {
            let diff = diff(expected, &result.text(name));
            problems.push(format!("{name} after the fixes (+) is not its `fixed` fence (-)\n{diff}"));
        }
    }
    if !fixed.files.is_empty() {
        let again = result.fix_all().files;
        problems.extend(again.iter().map(|file| format!("a second run changes more\n{}", file_diff(file))));
    }
    problems
}

fn file_diff(file: &FixedFile) -> String {
    diff(&String::from_utf8_lossy(&file.before), &String::from_utf8_lossy(&file.after))
}

fn diff(old: &str, new: &str) -> String {
    TextDiff::from_lines(old, new).unified_diff().context_radius(1).to_string()
}
