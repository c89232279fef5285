use trainlint_analysis::config::{Base, Config, Mode};

use crate::Rule;
use crate::engine::config::{Context, Mistake};
use crate::engine::rule::rule;

pub(super) static RULE: Rule = rule!("missing-package", Info).on_config(check).naming_its_cause();

/// Each package once, at the first base that leads to it.
fn check(cx: &Context) -> Vec<Mistake> {
    let (mut packages, mut mistakes) = (Vec::new(), Vec::new());
    for entry in &cx.config.bases {
        let chain = entry.config.iter().flat_map(|config| config.chain());
        let inherited = chain.flat_map(|config| config.bases.iter().map(move |base| (config, base)));
        for (config, base) in std::iter::once((cx.config, entry)).chain(inherited) {
            let Some(package) = missing_package(config, base) else { continue };
            if packages.contains(&package) {
                continue;
            }
            packages.push(package);
            let message = format!(
                "The configs of `{package}` were not found, so what is inherited from them was not checked; \
                 name its environment with `--python` or `package-paths`"
            );
            mistakes.push(
                Mistake::new(message)
                    .at(&entry.location, "The base")
                    .see(base.location.clone(), "It is needed here"),
            );
        }
    }
    mistakes
}

fn missing_package<'c>(config: &Config, base: &'c Base) -> Option<&'c str> {
    let mut problems = config.problems.iter().filter(|problem| !problem.is_of_encoding());
    let is_refused = problems.any(|problem| problem.location.range.contains_range(base.location.range));
    if base.path.is_some() || is_refused {
        return None;
    }
    match config.mode {
        Mode::Lazy => Some(base.location.text().split_once('.')?.0),
        Mode::Text | Mode::Legacy => base.scope.as_deref(),
    }
}
