//! The rules' pages: complete in both languages, with examples that do what they say.

use trainlint_rules::{Lang, Rule, Severity, all_rules};

use crate::markdown::{self, Fence};
use crate::project::{Project, describe};
use crate::runs::Folder;
use crate::{assert_all, is_selected};

const LANGS: [Lang; 2] = [Lang::English, Lang::Chinese];

const HEADINGS: [(&str, &str); 4] = [
    ("Why it is risky", "为什么有风险"),
    ("How to fix it", "如何修复"),
    ("Example", "示例"),
    ("When it stays silent", "何时不报告"),
];

#[test]
fn every_page_is_complete_in_both_languages() {
    assert_all(&rules(), |rule| (rule.name.to_owned(), wording(rule)));
}

#[test]
fn bad_examples_fire_and_good_ones_are_clean() {
    assert_all(&rules(), |rule| {
        (rule.name.to_owned(), LANGS.iter().flat_map(|&lang| examples(rule, lang)).collect())
    });
}

fn rules() -> Vec<&'static Rule> {
    all_rules().filter(|rule| is_selected(rule.name)).collect()
}

fn wording(rule: &Rule) -> Vec<String> {
    let mut problems = Vec::new();
    for lang in LANGS {
        if !rule.page(lang).starts_with(&format!("# {}\n", rule.name)) {
            problems.push(format!("the {lang:?} page is not titled with the rule's name"));
        }
        for (part, text) in
            [("summary", rule.summary(lang)), ("risk", rule.why(lang)), ("remedy", rule.remedy(lang))]
        {
            let chinese =
                text.chars().filter(|character| ('\u{4e00}'..='\u{9fff}').contains(character)).count();
            if text.is_empty() || text.starts_with('#') || (chinese >= 4) != (lang == Lang::Chinese) {
                problems.push(format!("the {lang:?} page has no {part} in its language"));
            }
        }
    }
    let [english, chinese] = LANGS.map(|lang| {
        markdown::sections(rule.page(lang)).iter().map(|section| section.heading).collect::<Vec<_>>()
    });
    let correspond = |(english, chinese): (&&str, &&str)| {
        HEADINGS.iter().all(|pair| (pair.0 == *english) == (pair.1 == *chinese))
    };
    if english.len() != chinese.len() || !english.iter().zip(&chinese).all(correspond) {
        problems.push(format!("the headings differ: {english:?} and {chinese:?}"));
    }
    problems
}

fn examples(rule: &Rule, lang: Lang) -> Vec<String> {
    let fences: Vec<Fence> =
        markdown::sections(rule.page(lang)).into_iter().flat_map(|section| section.fences).collect();
    let has = |tag| fences.iter().any(|fence| fence.tag == Some(tag));
    if !has("bad") || !has("good") {
        let problem = format!("the {lang:?} page needs a `bad` and a `good` example");
        return (rule.runs_on_files() || rule.runs_on_traces()).then_some(problem).into_iter().collect();
    }
    let check = |tag| {
        let shared = fences.iter().filter(|fence| fence.tag.is_none() && fence.file.is_some());
        let files = shared.chain(fences.iter().filter(|fence| fence.tag == Some(tag)));
        let files = files.map(|fence| (fence.path(), &fence.text));
        if rule.runs_on_traces() && !rule.runs_on_files() {
            Folder::new(files).preflight()
        } else {
            Project::new(files).check()
        }
    };
    let mut problems = Vec::new();
    if !check("bad").iter().any(|finding| finding.rule == rule) {
        problems.push(format!("the {lang:?} page's bad example does not fire"));
    }
    let loud =
        check("good").into_iter().filter(|finding| finding.rule == rule || finding.severity > Severity::Info);
    problems
        .extend(loud.map(|finding| format!("the {lang:?} page's good example gives {}", describe(&finding))));
    problems
}
