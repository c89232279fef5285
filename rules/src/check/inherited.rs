//! What a config inherits, for a base that is checked only because the user's own configs build on it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use trainlint_analysis::config::{Config, Loader, is_config, may_be_config};
use trainlint_analysis::workspace::Reader;

use crate::Finding;
use crate::settings::Settings;

/// Every file that `path` inherits from, if it is a config.
pub fn bases_of(reader: &Reader, path: &Path, settings: &Settings) -> Vec<PathBuf> {
    let bases = |config: Arc<Config>| config.chain()[1..].iter().map(|base| base.path().to_owned()).collect();
    // Checking the file reports the panic.
    let config = catch_unwind(AssertUnwindSafe(|| load(reader, path, settings))).unwrap_or_default();
    config.map(bases).unwrap_or_default()
}

/// A base's `findings`, less those that every one of the configs at `heirs` overrides.
///
/// Most mistakes show in the resolved config, so an heir that lacks one has overridden it. Others, such as a
/// missing base or a key that is set twice, show only in the file that makes them, and no heir has them.
/// An heir that sets nothing tells the two kinds apart.
pub fn inherited_by(
    reader: &Reader,
    heirs: &[PathBuf],
    mut findings: Vec<Finding>,
    settings: &Settings,
) -> Vec<Finding> {
    let Some(first) = findings.first() else { return findings };
    let mistakes = |config: &Config| super::config::with_inherited(reader, config, settings);
    let compare = || {
        let base = load(reader, first.location.path(), settings)?;
        let heirs = heirs.iter().filter_map(|heir| load(reader, heir, settings));
        Some((mistakes(&base.empty_heir()), heirs.flat_map(|heir| mistakes(&heir)).collect::<Vec<_>>()))
    };
    let Ok(Some((handed_on, in_heirs))) = catch_unwind(AssertUnwindSafe(compare)) else { return findings };
    findings.retain(|finding| {
        let is_among = |others: &[Finding]| others.iter().any(|other| share_evidence(finding, other));
        is_among(&in_heirs) || !is_among(&handed_on)
    });
    findings
}

fn share_evidence(ours: &Finding, theirs: &Finding) -> bool {
    ours.rule == theirs.rule && ours.places().any(|place| theirs.places().any(|other| other == place))
}

fn load(reader: &Reader, path: &Path, settings: &Settings) -> Option<Arc<Config>> {
    if !may_be_config(&*reader.source(path).ok()?) || !is_config(&*reader.tree(path).ok()?) {
        return None;
    }
    Loader::new(reader, &settings.package_paths).load(path).ok()
}
