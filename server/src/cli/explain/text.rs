//! An explanation for a terminal: one screen, unless all of it is asked for.

use anstyle::Style;
use trainlint_rules::Lang;
use trainlint_rules::crashes::{Diagnosis, Evidence, Explanation, Frame, Heading, Lead, RankedCause};

use crate::cli::markdown::inline;
use crate::cli::output::place;
use crate::cli::paths;
use crate::cli::terminal::{BOLD, CODE, DIM, ERROR, GOOD, printable, width, wrap};

const BRIEF_CAUSES: usize = 3;
const BRIEF_STEPS: usize = 3;

pub struct Options<'a> {
    /// The log's path, unless it came through a pipe.
    pub log: Option<&'a str>,
    pub verbose: bool,
    pub has_project: bool,
}

pub fn render(explanation: &Explanation, options: &Options) -> String {
    let mut screen = Screen { text: String::new(), options, lang: explanation.lang };
    match explanation.crashes.split_first() {
        Some((root, others)) => {
            screen.crash(root);
            screen.exception(explanation);
            screen.others(others);
            screen.steps(root);
            screen.hints(root);
        }
        None => {
            screen.paragraph("", &styled(BOLD, Heading::NoCrash.text(screen.lang)));
            screen.exception(explanation);
        }
    }
    screen.text
}

struct Screen<'a> {
    text: String,
    options: &'a Options<'a>,
    lang: Lang,
}

impl Screen<'_> {
    fn crash(&mut self, diagnosis: &Diagnosis) {
        let (crash, lang) = (diagnosis.crash, self.lang);
        let title = styled(BOLD, &crash.title(lang).replace('`', ""));
        let place = styled(DIM, &format!("({})", self.log_place(diagnosis.line)));
        self.paragraph("", &format!("{}: {title} {place}", styled(ERROR, crash.id)));
        self.quote(&diagnosis.message);
        self.paragraph("  ", &inline(crash.summary(lang)));
        self.text.push('\n');
        self.blame(diagnosis);
        self.heading(Heading::Causes, &styled(DIM, Heading::Marks.text(lang)));
        let (folklore, causes): (Vec<_>, Vec<_>) =
            diagnosis.causes.iter().partition(|cause| cause.evidence == Evidence::Folklore);
        for (index, cause) in causes.into_iter().take(self.limit(BRIEF_CAUSES)).enumerate() {
            self.cause(&format!("{:>3}. ", index + 1), cause);
        }
        for cause in folklore.into_iter().take(self.limit(1)) {
            self.cause("   - ", cause);
        }
    }

    fn blame(&mut self, diagnosis: &Diagnosis) {
        match &diagnosis.blamed {
            Some(blamed) => {
                self.labelled(Heading::Blamed, &self.frame(blamed));
                self.quote(&blamed.source);
            }
            None => self.paragraph("", &styled(BOLD, Heading::NoFrame.text(self.lang))),
        }
        let trust = diagnosis.blamed.as_ref().map(|_| diagnosis.blame.describe(self.lang).to_owned());
        let sentences: Vec<_> =
            trust.into_iter().chain(diagnosis.notes.iter().map(|note| inline(note))).collect();
        if !sentences.is_empty() {
            self.paragraph("  ", &sentences.join(self.lang.pick(" ", "")));
        }
        if let Some(own) = diagnosis.user_frame.as_ref().filter(|own| Some(*own) != diagnosis.blamed.as_ref())
        {
            self.labelled(Heading::UserFrame, &self.frame(own));
            self.quote(&own.source);
        }
    }

    fn cause(&mut self, marker: &str, cause: &RankedCause) {
        let style = if cause.evidence == Evidence::Confirmed { GOOD } else { DIM };
        let evidence = styled(style, &format!("[{}]", cause.evidence.label(self.lang)));
        self.paragraph(marker, &format!("{evidence} {}", inline(cause.summary)));
        let shown = self.limit(1);
        for lead in cause.leads.iter().take(shown) {
            self.lead(lead);
        }
        if cause.leads.len() > shown {
            let more = cause.leads.len() - shown;
            let more = self.lang.pick(format!("and {more} more"), format!("另有 {more} 处"));
            self.paragraph("         ", &styled(DIM, &more));
        }
    }

    fn lead(&mut self, lead: &Lead) {
        let finding = &lead.finding;
        let place = lead
            .log_line(&finding.location)
            .map_or_else(|| place(&finding.location), |line| self.log_place(line));
        let place = styled(BOLD, &printable(&place));
        self.paragraph(
            "     --> ",
            &format!("{place}: {} {}", styled(ERROR, finding.rule.name), printable(&finding.message)),
        );
    }

    fn exception(&mut self, explanation: &Explanation) {
        if let Some(line) = explanation.restarted_at {
            self.heading(Heading::Restarted, &self.log_place(line));
        }
        let Some(exception) = &explanation.last_exception else { return };
        self.heading(explanation.exception_heading(), &self.log_place(exception.line));
        self.paragraph("  ", &styled(CODE, &printable(&exception.message)));
        if let Some(frame) = &exception.frame {
            self.paragraph("  --> ", &self.frame(frame));
            self.quote(&frame.source);
        }
    }

    fn others(&mut self, others: &[Diagnosis]) {
        if others.is_empty() {
            return;
        }
        let name = |other: &Diagnosis| format!("{} ({})", other.crash.id, self.log_place(other.line));
        if !self.options.verbose {
            return self.heading(Heading::AlsoInLog, &others.iter().map(name).collect::<Vec<_>>().join(", "));
        }
        let names: Vec<_> = others.iter().map(name).collect();
        self.heading(Heading::AlsoInLog, "");
        for (name, other) in names.iter().zip(others) {
            self.paragraph(
                "   - ",
                &format!("{} {}", styled(BOLD, name), inline(other.crash.summary(self.lang))),
            );
            self.paragraph("     ", &styled(CODE, &printable(&other.message)));
        }
    }

    fn steps(&mut self, diagnosis: &Diagnosis) {
        self.heading(Heading::Steps, "");
        for (index, step) in diagnosis.steps.iter().take(self.limit(BRIEF_STEPS)).enumerate() {
            let ending =
                if step.command.is_some() { self.lang.pick(":", "：") } else { self.lang.pick(".", "。") };
            self.paragraph(&format!("{:>3}. ", index + 1), &(inline(step.text) + ending));
            // Never wrapped, so that it can be copied.
            if let Some(command) = &step.command {
                self.text += &format!("       {}\n", styled(CODE, &printable(command)));
            }
        }
    }

    fn hints(&mut self, root: &Diagnosis) {
        let is_cut = root.causes.len() > BRIEF_CAUSES
            || root.causes.iter().any(|cause| cause.leads.len() > 1)
            || root.steps.len() > BRIEF_STEPS;
        let can_search = root.causes.iter().any(|cause| !cause.rules.is_empty());
        let has_leads = root.causes.iter().any(|cause| !cause.leads.is_empty());
        let project = self.lang.pick(
            "`--project .` looks for the cause in your code.",
            "`--project .` 会在你的代码里查找原因。",
        );
        let verbose =
            self.lang.pick("`--verbose` shows every cause and step.", "`--verbose` 会列出全部原因和步骤。");
        let clean = self.lang.pick("No finding in the project explains it.", "项目里没有能解释它的问题。");
        let mut hints = Vec::new();
        if can_search && !has_leads {
            hints.push(if self.options.has_project { clean } else { project });
        }
        if is_cut && !self.options.verbose {
            hints.push(verbose);
        }
        if !hints.is_empty() {
            self.paragraph("", &styled(DIM, &hints.join(self.lang.pick(" ", ""))));
        }
    }

    fn frame(&self, frame: &Frame) -> String {
        let parts: Vec<_> = frame.parts_upwards().collect();
        let path = match &frame.file {
            Some(file) => paths::display(file),
            None if self.options.verbose || parts.len() <= 4 => frame.path.clone(),
            None => format!(".../{}/{}/{}", parts[2], parts[1], parts[0]),
        };
        let function =
            if frame.function.is_empty() { String::new() } else { format!(", in {}", frame.function) };
        printable(&format!("{path}:{}{function}", frame.line)).into_owned()
    }

    fn log_place(&self, line: u64) -> String {
        match self.options.log {
            Some(path) => format!("{}:{line}", printable(path)),
            None => format!("{} {line}", Heading::LogLine.text(self.lang)),
        }
    }

    /// Text from the log, on one line.
    fn quote(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let (text, room) = (printable(text), self.limit(width() - 4));
        let text = match text.char_indices().nth(room) {
            Some(_) => text.chars().take(room - 3).chain("...".chars()).collect(),
            None => text.into_owned(),
        };
        self.text += &format!("  {} {}\n", styled(DIM, "|"), styled(CODE, &text));
    }

    fn heading(&mut self, heading: Heading, rest: &str) {
        self.text.push('\n');
        self.labelled(heading, rest);
    }

    fn labelled(&mut self, heading: Heading, rest: &str) {
        let heading = styled(BOLD, &format!("{}{}", heading.text(self.lang), self.lang.pick(":", "：")));
        let gap = if rest.is_empty() { "" } else { self.lang.pick(" ", "") };
        self.paragraph("", &format!("{heading}{gap}{rest}"));
    }

    fn paragraph(&mut self, marker: &str, text: &str) {
        self.text += &wrap(text, marker, &" ".repeat(marker.len()));
        self.text.push('\n');
    }

    fn limit(&self, brief: usize) -> usize {
        if self.options.verbose { usize::MAX } else { brief }
    }
}

fn styled(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}
