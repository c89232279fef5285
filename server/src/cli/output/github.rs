//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};
use std::iter::once;

use trainlint_rules::{Finding, Severity};

use super::{details, place};
use crate::cli::paths;
use crate::cli::terminal::printable;

pub fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    for finding in findings {
        let level = if finding.severity == Severity::Info { "notice" } else { finding.severity.name() };
        let file =
            escape(&paths::in_checkout(finding.location.path())).replace(':', "%3A").replace(',', "%2C");
        let (start, end) = (finding.location.start(), finding.location.end());
        let range = match start.cell {
            // The lines of a cell are not those of the file.
            Some(_) => String::new(),
            // GitHub takes columns only within one line.
            None if start.line != end.line => format!(",line={},endLine={}", start.line, end.line),
            None => {
                format!(",line={0},endLine={0},col={1},endColumn={2}", start.line, start.column, end.column)
            }
        };
        // The job's log shows only the message, so the place is said again.
        let lines =
            once(format!("{}: {}", place(&finding.location), finding.message)).chain(details(finding));
        let message = lines.map(|line| escape(&printable(&line))).collect::<Vec<_>>().join("%0A");
        writeln!(out, "::{level} title=trainlint ({}),file={file}{range}::{message}", finding.rule.name)?;
    }
    Ok(())
}

fn escape(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
