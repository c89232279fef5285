//! GitLab's Code Quality report.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use trainlint_rules::{Finding, Severity};

use super::with_cell;
use crate::cli::paths;

pub fn issues(findings: &[Finding]) -> Vec<Value> {
    let mut seen = FxHashMap::<u64, u32>::default();
    let issue = |finding: &Finding| {
        let (location, path) = (&finding.location, paths::in_checkout(finding.location.path()));
        // GitLab matches issues between branches by fingerprint, so it must not depend on the line.
        let identity = hash(&[&path, finding.rule.name, &location.text().replace('\r', "")]);
        let occurrence = seen.entry(identity).and_modify(|count| *count += 1).or_default();
        let (start, end) = (location.start(), location.end());
        let (begin, end) = if start.cell.is_some() { (1, 1) } else { (start.line, end.line) };
        json!({
            "check_name": finding.rule.name,
            "description": with_cell(location, &finding.message),
            "fingerprint": format!("{identity:016x}{occurrence:08x}"),
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Info => "info",
            },
            "location": {"path": path, "lines": {"begin": begin, "end": end}},
        })
    };
    findings.iter().map(issue).collect()
}

/// FNV-1a. The standard library's hash may change from one release to the next.
fn hash(parts: &[&str]) -> u64 {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
