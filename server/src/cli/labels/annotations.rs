//! The report on the annotations of a detection dataset.

use std::io::{self, Write};

use anstyle::Style;
use serde::Serialize;
use trainlint_rules::Lang;
use trainlint_rules::annotations::{ClassRow, Report};
use trainlint_rules::wording::{counted, grouped};

use super::JsonFault;
use super::text::{bar, share, write_faults, write_rows};
use crate::cli::terminal::{BOLD, printable};

pub(super) fn write(out: &mut dyn Write, report: &Report, lang: Lang) -> io::Result<()> {
    let total = report.boxes();
    if let Some(most) = report.classes.iter().map(|row| row.boxes as u64).max() {
        let mut lines =
            vec![(BOLD, ["Id", "Class", "Images", "Boxes", "Share"].map(str::to_owned), String::new())];
        for row in &report.classes {
            let cells = [
                row.id.map(|id| id.to_string()).unwrap_or_default(),
                printable(row.name.as_deref().unwrap_or_default()).into_owned(),
                grouped(row.images as u64),
                grouped(row.boxes as u64),
                share(row.boxes as u64, total as u64),
            ];
            lines.push((Style::new(), cells, bar(row.boxes as u64, most)));
        }
        write_rows(out, &lines)?;
        writeln!(out)?;
    }
    let subject = format!("{} of {}", counted(total, "box"), counted(report.images, "image"));
    write_faults(out, &report.faults, &subject, lang)
}

#[derive(Serialize)]
pub(super) struct JsonReport<'r> {
    images: usize,
    boxes: usize,
    classes: &'r [ClassRow],
    findings: Vec<JsonFault<'r>>,
    notes: &'r [String],
}

impl<'r> JsonReport<'r> {
    pub(super) fn new(report: &'r Report, lang: Lang) -> Self {
        Self {
            images: report.images,
            boxes: report.boxes(),
            classes: &report.classes,
            findings: report.faults.iter().map(|fault| JsonFault::new(fault, lang)).collect(),
            notes: &report.notes,
        }
    }
}
