mod clues;
mod heads;
mod levels;

use self::clues::Clues;
use self::heads::Overflow;
use crate::Rule;
use crate::engine::masks::Fault;
use crate::engine::masks::report::Evidence;
use crate::engine::masks::scan::{Facts, Survey};
use crate::engine::rule::rule;
use crate::wording::{agree, counted, listed};

pub(super) static RULE: Rule = rule!("label-out-of-range", Error).on_masks(check);

fn check(survey: &Survey) -> Option<Fault> {
    let overflow = Overflow::find(survey);
    let Some(evidence) = evidence(survey, |facts| &facts.out_of_range) else {
        return overflow.map(Overflow::fault);
    };
    let clues = Clues::gather(survey, evidence.dataset());
    let summary = format!(
        "{} {} neither a class (0 to {}) nor ignored ({})",
        holding(&evidence, &clues.strays),
        agree(clues.strays.len(), "is", "are"),
        clues.scheme.classes - 1,
        clues.scheme.ignore_index,
    );
    let advice = overflow.iter().fold(clues.advice(), |advice, overflow| advice.and(overflow.advice()));
    Some(evidence.fault(&RULE, summary, advice))
}

/// The masks that have `wrong` values.
fn evidence<'p>(survey: &Survey<'p>, wrong: fn(&Facts) -> &Option<(String, u64)>) -> Option<Evidence<'p>> {
    let masks = survey.decoded().filter_map(|(record, facts)| {
        let (values, pixels) = wrong(facts).as_ref()?;
        Some((record, format!("{values} in {}", counted(*pixels as usize, "pixel"))))
    });
    Evidence::of_files(survey, masks)
}

/// `2 masks hold the value 7, which`
fn holding(evidence: &Evidence, values: &[i64]) -> String {
    format!(
        "{} {} the {} {}, which{}",
        evidence.masks(),
        agree(evidence.count(), "holds", "hold"),
        agree(values.len(), "value", "values"),
        listed(values),
        evidence.dataset().scheme.after(),
    )
}
