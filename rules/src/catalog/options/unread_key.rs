use trainlint_analysis::run::{Event, Stage};

use crate::engine::rule::rule;
use crate::engine::run::facts::{Facts, certain};
use crate::engine::run::{Context, RunFinding};
use crate::spelling::is_typo;
use crate::{Edit, Fix, Rule};

pub(crate) static RULE: Rule = rule!("unread-key", Warning).on_run(check);

fn check(cx: &Context) -> Vec<RunFinding> {
    certain(cx.trace, "unread-key").filter_map(|unread| judge(cx, unread)).collect()
}

fn judge(cx: &Context, unread: &Event) -> Option<RunFinding> {
    let (key, place) = (unread.text("key")?, unread.place("key")?);
    let asked =
        unread.list("asked").iter().find(|asked| asked.as_str().is_some_and(|it| is_namesake(key, it)))?;
    let meant = asked.as_str()?;
    let message =
        format!("Nothing reads `{key}`, while the code looks here for `{meant}` and does not find it");
    let rename = (place.text() == key)
        .then(|| Fix::new(format!("Rename it to `{meant}`"), false, [Edit::replace(place.clone(), meant)]));
    let finding = cx.report_at(&RULE, Stage::Command, Some(place), message);
    Some(finding.because(asked, format!("`{meant}` is looked for here")).with_fix(rename))
}

fn is_namesake(key: &str, asked: &str) -> bool {
    // `beta1` and `beta2` are two settings, and so are `lr_g` and `lr_d`.
    let marks = |name: &str| -> Vec<String> {
        let letters = name.split(['_', '-']).filter(|word| word.len() == 1).map(str::to_lowercase);
        letters.chain(name.matches(char::is_numeric).map(str::to_owned)).collect()
    };
    let words = |name: &str| {
        let mut words: Vec<_> = name.split(['_', '-']).map(str::to_lowercase).collect();
        words.sort();
        words
    };
    marks(key) == marks(asked) && (is_typo(key, asked) || (key != asked && words(key) == words(asked)))
}
