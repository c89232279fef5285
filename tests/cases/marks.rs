//! The comments with which a case says what it expects. `main.rs` describes them.

use crate::markdown::Fence;

/// One claim about one line of a file.
pub struct Mark {
    pub path: String,
    pub line: u32,
    pub claim: Claim,
}

pub enum Claim {
    /// A finding starts here. Its level is the rule's own unless one is given.
    Finding { rule: String, level: Option<String>, message: Option<String>, fix: Option<String> },
    /// A finding shows this line as evidence, with this note.
    Note(String),
    /// The analysis gives this answer about the line's value.
    Reveal { question: String, answer: String },
}

const OPENINGS: [&str; 5] = ["# expect:", "# message:", "# fix:", "# note:", "# reveal:"];

pub fn read(fence: &Fence) -> Vec<Mark> {
    let lines = fence.text.lines().zip(1..);
    let claims = lines.flat_map(|(text, line)| claims(split(text).1).into_iter().map(move |it| (line, it)));
    claims.map(|(line, claim)| Mark { path: fence.path().to_owned(), line, claim }).collect()
}

pub fn removed(text: &str) -> String {
    text.lines().flat_map(|line| [split(line).0, "\n"]).collect()
}

/// What comes before the first mark, and the rest.
fn split(line: &str) -> (&str, &str) {
    match OPENINGS.iter().filter_map(|opening| line.find(opening)).min() {
        Some(start) => (line[..start].trim_end(), &line[start..]),
        None => (line, ""),
    }
}

fn claims(mut marks: &str) -> Vec<Claim> {
    let mut claims = Vec::new();
    while let Some((opening, rest)) = marks.split_once(':') {
        let body;
        (body, marks) = split(rest);
        match opening {
            "# expect" => claims.extend(body.split(',').map(finding)),
            "# note" => claims.push(Claim::Note(body.trim().to_owned())),
            "# reveal" => claims.extend(body.split(';').map(reveal)),
            _ => {
                let Some(Claim::Finding { message, fix, .. }) = claims.last_mut() else {
                    panic!("`{opening}:{body}` must follow the `# expect:` that it belongs to");
                };
                *(if opening == "# fix" { fix } else { message }) = Some(body.trim().to_owned());
            }
        }
    }
    claims
}

fn finding(text: &str) -> Claim {
    let mut words = text.split_whitespace().map(str::to_owned);
    Claim::Finding { rule: words.next().unwrap_or_default(), level: words.next(), message: None, fix: None }
}

fn reveal(text: &str) -> Claim {
    let (question, answer) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    Claim::Reveal { question: question.to_owned(), answer: answer.to_owned() }
}
