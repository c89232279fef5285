use trainlint_analysis::source::Location;
use trainlint_analysis::{TextRange, TextSize};

use super::*;
use crate::catalog::files::unused_ignore::RULE;

/// Fixes `a.py` with a rule that reports each `bad` in it, and offers the edits that `edits` gives.
fn fix(text: &str, edits: impl Fn(&Reader, Location) -> Vec<Edit> + Sync) -> Fixed {
    let files: Overlay = [("/a.py", text), ("/b.py", "b = 0\n")].into_iter().collect();
    let check = |reader: &Reader, path: &Path| {
        let source = reader.source(path).unwrap();
        let report = |(at, word): (usize, &str)| {
            let location = Location::new(&source, TextRange::at(at.try_into().unwrap(), TextSize::of(word)));
            Finding::new(&RULE, location.clone(), "").with_fix(Fix::new("", true, edits(reader, location)))
        };
        source.text().match_indices("bad").map(report).collect()
    };
    fix_all(&Workspace::new(Arc::new(files)), &["/a.py".into()], check, Finding::safe_fix)
}

fn texts(fixed: &Fixed) -> Vec<&str> {
    fixed.files.iter().map(|file| str::from_utf8(&file.after).unwrap()).collect()
}

fn start_of(source: &Arc<Source>) -> Location {
    Location::new(source, TextRange::default())
}

#[test]
fn an_edit_that_fixes_share_is_made_once() {
    let fixed = fix("bad\nbad\n", |_, bad| {
        vec![Edit::before(start_of(&bad.source), "import m\n"), Edit::replace(bad, "m.ok")]
    });
    assert_eq!(texts(&fixed), ["import m\nm.ok\nm.ok\n"]);
    assert_eq!((fixed.applied.len(), fixed.remaining.len()), (2, 0));
}

#[test]
fn overlapping_fixes_take_turns() {
    let fixed = fix("f(bad, bad)\n", |_, bad| {
        let whole = Location::new(&bad.source, TextRange::up_to(TextSize::of(bad.source.text())));
        let mut text = whole.text().to_owned();
        text.replace_range(std::ops::Range::<usize>::from(bad.range), "ok");
        vec![Edit::replace(whole, text)]
    });
    assert_eq!(texts(&fixed), ["f(ok, ok)\n"]);
    assert_eq!(fixed.files[0].before, b"f(bad, bad)\n");
}

#[test]
fn a_fix_may_edit_another_file() {
    let fixed = fix("bad\n", |reader, bad| {
        vec![
            Edit::replace(bad, "ok"),
            Edit::before(start_of(&reader.source(Path::new("/b.py")).unwrap()), "a = "),
        ]
    });
    assert_eq!(texts(&fixed), ["ok\n", "a = b = 0\n"]);
}

#[test]
fn a_fix_that_breaks_the_syntax_is_refused_alone() {
    let fixed = fix("bad\nbad\n", |_, bad| {
        let text = if bad.start().line == 1 { "(" } else { "ok" };
        vec![Edit::replace(bad, text)]
    });
    assert_eq!(texts(&fixed), ["bad\nok\n"]);
    assert!(matches!(fixed.refused[..], [(_, Refusal::BreaksSyntax)]));
}

#[test]
fn a_file_with_a_syntax_error_elsewhere_is_still_fixed() {
    assert_eq!(texts(&fix("bad\ndef f(:\n", |_, bad| vec![Edit::replace(bad, "ok")])), ["ok\ndef f(:\n"]);
}

#[test]
fn a_fix_that_never_cures_changes_nothing() {
    let fixed = fix("bad\n", |_, bad| vec![Edit::after(bad, " + 1")]);
    assert!(fixed.files.is_empty());
    assert!(matches!(fixed.refused[..], [(_, Refusal::NeverSettles)]));
}

#[test]
fn a_fix_is_safe_only_if_it_keeps_every_comment() {
    let stays_safe = |old: &str, new: &str| {
        let source = Arc::new(Source::decode(Path::new("/a.py"), old.into()).unwrap());
        let whole = Location::new(&source, TextRange::up_to(TextSize::of(old)));
        let fix = Fix::new("", true, [Edit::replace(whole.clone(), new)]);
        Finding::new(&RULE, whole, "").with_fix(fix).safe_fix().is_some()
    };
    assert!(!stays_safe("f(a,  # why\n  b)", "f(b)"));
    assert!(!stays_safe("f(a,  # why\n  b)  # why", "f(b)  # why"));
    assert!(stays_safe("f(a,  # why\n  b)", "f(b)  # why"));
    assert!(stays_safe("f('#fff')", "f()"));
}
