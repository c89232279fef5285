//! What must hold for any file, tried on the cases saved in other forms and damaged at random.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use trainlint_analysis::source::notebook_from_cells;
use trainlint_analysis::workspace::Files;
use trainlint_rules::Finding;

use crate::assert_all;
use crate::case::{self, Case};
use crate::project::{Project, describe, name_of};
use crate::verify::soundness;

type Save = fn(&str) -> Vec<u8>;

const FORMS: [(&str, Save); 4] = [
    ("a byte order mark and CRLF", |text| format!("\u{feff}{text}").replace('\n', "\r\n").into()),
    ("lone CR", |text| text.replace('\n', "\r").into()),
    ("UTF-16", |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ("GB 18030", |text| encoding_rs::GB18030.encode(text).0.into_owned()),
];

#[test]
fn every_form_of_a_file_gives_the_same_findings_and_survives_its_fixes() {
    assert_all(&case::all(), |case| {
        let plain = Project::new(&case.files);
        let (findings, fixed) = (plain.check(), plain.fix_all().files);
        let mut problems = Vec::new();
        for (form, save) in FORMS {
            let twin = saved(case, save);
            let mut of_text = twin.check();
            of_text.retain(|finding| !is_of_encoding(finding));
            problems.extend(difference(form, &findings, &of_text, describe_with_column));
            let result = twin.with(&twin.fix_all_of(|finding| !is_of_encoding(finding)).files);
            for file in fixed.iter().filter(|file| is_python(&name_of(&file.path))) {
                if result.files.read(&file.path).unwrap() != save(str::from_utf8(&file.after).unwrap()) {
                    problems.push(format!(
                        "with {form}, the fixes give\n{:?}",
                        result.text(&name_of(&file.path))
                    ));
                }
            }
        }
        (case.title.clone(), problems)
    });
}

/// mmengine refuses a config in most of those forms.
fn is_of_encoding(finding: &Finding) -> bool {
    finding.rule.name == "config-load-error" && finding.message.contains("must be saved as UTF-8")
}

#[test]
fn the_keyword_filter_changes_no_finding() {
    assert_all(&case::all(), |case| {
        let project = Project::new(&case.files);
        let changed =
            difference("no filter", &project.check(), &project.check_unfiltered(), describe_with_column);
        (case.title.clone(), changed.into_iter().collect())
    });
}

#[test]
fn tabs_give_the_same_findings_and_sound_fixes() {
    let with_tabs = |line: &str| {
        let code = line.trim_start_matches(' ');
        "\t".repeat((line.len() - code.len()).div_ceil(4)) + code
    };
    assert_all(&case::all(), |case| {
        let twin = saved(case, |text| text.split_inclusive('\n').map(with_tabs).collect::<String>().into());
        let findings = twin.check();
        let mut problems = soundness(&twin, &findings);
        problems.extend(difference("tabs", &Project::new(&case.files).check(), &findings, describe));
        (case.title.clone(), problems)
    });
}

#[test]
fn fixes_are_sound_in_a_notebook() {
    assert_all(&case::all(), |case| {
        let mut files: Vec<_> =
            case.files.iter().map(|(name, text)| (name.as_str(), text.clone().into_bytes())).collect();
        if let Some(text) = case.files.get("train.py") {
            let starts_block =
                |line: &&str| ["@", "class ", "def ", "for "].iter().any(|word| line.starts_with(word));
            let split = text.split_inclusive('\n').take_while(|line| !starts_block(line)).map(str::len).sum();
            let (first, second) = text.split_at(split);
            let cells = [Some("%matplotlib inline"), Some(first.trim_end()), None, Some(second.trim_end())];
            files.push(("train.ipynb", notebook_from_cells(cells)));
        }
        let project = Project::new(files);
        (case.title.clone(), soundness(&project, &project.check()))
    });
}

#[test]
fn every_finding_can_be_ignored() {
    assert_all(&case::all(), |case| {
        let mut remaining = Project::new(&case.files).ignore_all().remaining;
        remaining.retain(|finding| !["unused-ignore", "unreadable-file"].contains(&finding.rule.name));
        (case.title.clone(), remaining.iter().map(describe).collect())
    });
}

/// `DAMAGE=100` tries that many times more.
#[test]
fn damaged_files_give_sound_findings() {
    let tries = 2 * std::env::var("DAMAGE").map_or(1, |times| times.parse().unwrap());
    let (cases, mut runner) = (case::all(), TestRunner::deterministic());
    let mut draw = || (any::<Index>(), damage()).new_tree(&mut runner).unwrap().current();
    let trials: Vec<_> = cases.iter().flat_map(|case| vec![case; tries]).map(|case| (case, draw())).collect();
    assert_all(&trials, |(case, (file, damage))| {
        let mut files = case.files.clone();
        let names: Vec<_> = case.files.keys().filter(|name| is_python(name)).collect();
        let text = files.get_mut(*file.get(&names)).unwrap();
        damage.apply(text);
        let title = format!("{}, damaged to\n{text}", case.title);
        let project = Project::new(&files);
        (title, soundness(&project, &project.check()))
    });
}

#[derive(Clone, Debug)]
enum Damage {
    Truncate(Index),
    Delete(Index, usize),
    Insert(Index, &'static str),
    CopyLine(Index, Index),
}

fn damage() -> impl Strategy<Value = Damage> {
    const PIECES: [&str; 20] = [
        "(", ")", "[", "{", ",", ":", ";", "=", "*", "**", ".", "'", "\"\"\"", "\\\n", "\n", "#", " ", "\t",
        "训", "😀",
    ];
    prop_oneof![
        any::<Index>().prop_map(Damage::Truncate),
        (any::<Index>(), 1..30_usize).prop_map(|(at, length)| Damage::Delete(at, length)),
        (any::<Index>(), proptest::sample::select(&PIECES[..]))
            .prop_map(|(at, piece)| Damage::Insert(at, piece)),
        any::<(Index, Index)>().prop_map(|(from, to)| Damage::CopyLine(from, to)),
    ]
}

impl Damage {
    fn apply(&self, text: &mut String) {
        let offsets: Vec<_> = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect();
        match self {
            Self::Truncate(at) => text.truncate(*at.get(&offsets)),
            Self::Delete(at, length) => {
                let rest = &offsets[at.index(offsets.len())..];
                text.replace_range(rest[0]..*rest.get(*length).unwrap_or(&text.len()), "");
            }
            Self::Insert(at, piece) => text.insert_str(*at.get(&offsets), piece),
            Self::CopyLine(from, to) => {
                let mut lines: Vec<_> = text.split('\n').collect();
                lines.insert(to.index(lines.len()), *from.get(&lines));
                *text = lines.join("\n");
            }
        }
    }
}

fn saved(case: &Case, save: impl Fn(&str) -> Vec<u8>) -> Project {
    Project::new(
        case.files
            .iter()
            .map(|(name, text)| (name, if is_python(name) { save(text) } else { text.clone().into() })),
    )
}

fn is_python(name: &str) -> bool {
    name.ends_with(".py")
}

fn difference(
    form: &str,
    plain: &[Finding],
    twin: &[Finding],
    show: fn(&Finding) -> String,
) -> Option<String> {
    let [plain, twin] =
        [plain, twin].map(|findings| findings.iter().map(show).collect::<Vec<_>>().join("\n"));
    (plain != twin).then(|| format!("with {form}, the findings are\n{twin}\nand not\n{plain}"))
}

fn describe_with_column(finding: &Finding) -> String {
    format!("{} (column {})", describe(finding), finding.location.start().column)
}
