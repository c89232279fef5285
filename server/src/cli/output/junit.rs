//! JUnit XML: a suite for each file, and a test case for each finding.

use std::io::{self, Write};

use trainlint_rules::Finding;

use super::{Results, details, place};
use crate::cli::paths;
use crate::cli::terminal::printable;

pub fn write(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    let totals = |findings: &[Finding]| {
        let failures = findings.iter().filter(|finding| (results.fails)(finding)).count();
        format!(r#"tests="{}" failures="{failures}" errors="0""#, findings.len().max(1))
    };
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<testsuites name="trainlint" {}>"#, totals(results.findings))?;
    // Jenkins fails a build whose report has no test at all.
    if results.findings.is_empty() {
        writeln!(out, r#"  <testsuite name="trainlint" {}>"#, totals(&[]))?;
        writeln!(out, r#"    <testcase name="no findings" classname="trainlint"/>"#)?;
        writeln!(out, "  </testsuite>")?;
    }
    for findings in results.findings.chunk_by(|a, b| a.location.path() == b.location.path()) {
        let path = escape(&paths::display(findings[0].location.path()));
        writeln!(out, r#"  <testsuite name="{path}" {}>"#, totals(findings))?;
        for finding in findings {
            write_case(out, &path, finding, (results.fails)(finding))?;
        }
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn write_case(out: &mut dyn Write, path: &str, finding: &Finding, fails: bool) -> io::Result<()> {
    let (place, message) = (escape(&place(&finding.location)), escape(&finding.message));
    let body =
        details(finding).fold(format!("{place}: {message}"), |body, line| body + "\n" + &escape(&line));
    writeln!(
        out,
        r#"    <testcase name="{} at {place}" classname="{path}" file="{path}">"#,
        finding.rule.name
    )?;
    if fails {
        writeln!(
            out,
            r#"      <failure type="{}" message="{message}">{body}</failure>"#,
            finding.severity.name()
        )?;
    } else {
        writeln!(out, "      <system-out>{body}</system-out>")?;
    }
    writeln!(out, "    </testcase>")
}

/// XML has no way to hold control characters, U+FFFE or U+FFFF.
fn escape(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
