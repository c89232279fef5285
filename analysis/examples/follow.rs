//! Follows a script and prints its trace, for work on the models of libraries.
//!
//! Usage: follow [--no-data] [--events] SCRIPT [ARGUMENT ...]. With `PROFILE=1` it lists the costliest functions.
#![allow(clippy::print_stdout, clippy::print_stderr)]

use std::sync::Arc;

use trainlint_analysis::run::{Datum, Entry, Fact, Launch, Options, Origin, Word, follow};
use trainlint_analysis::source::Location;
use trainlint_analysis::workspace::{Disk, Machine, Workspace};

fn main() -> std::io::Result<()> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let (flags, words) = words.split_at(words.iter().take_while(|word| word.starts_with("--")).count());
    let (has, folder) = (|flag: &str| flags.iter().any(|it| it == flag), std::env::current_dir()?);
    let entry =
        Entry::File(folder.join(words.first().ok_or_else(|| std::io::Error::other("name a script"))?));
    let arguments = words.iter().map(|text| Word { text: text.clone(), location: None }).collect();
    let launch = Launch { entry, arguments, folder, variables: Vec::new(), ranks: 1 };
    let options = Options {
        no_data: has("--no-data"),
        profile: std::env::var_os("PROFILE").is_some(),
        ..Options::default()
    };
    for trace in follow(&Workspace::on(Machine::of_process(), Arc::new(Disk)), &[launch], &options) {
        print!("{}", trace.printed);
        for event in trace.events.iter().filter(|_| has("--events")) {
            let (doubt, at) = (
                if event.is_doubtful { "?" } else { "" },
                event.stack.first().map(place).unwrap_or_default(),
            );
            eprintln!("event {}{doubt} [{}] {at} {}", event.kind, event.stage.name(), shown(&event.facts));
        }
        trace.remarks.iter().for_each(|remark| eprintln!("remark {remark}"));
        for gap in &trace.gaps {
            eprintln!(
                "gap [{}] {} {}",
                gap.stage.name(),
                gap.location.as_ref().map(place).unwrap_or_default(),
                gap.reason
            );
        }
        if let Some(crash) = &trace.crash {
            eprintln!("crash [{}] {}: {}", crash.stage.name(), crash.class, crash.message);
            crash.in_library.iter().chain(&crash.stack).for_each(|at| eprintln!("    at {}", place(at)));
            eprintln!("    about{} {}", origins(&crash.origins), shown(&crash.facts));
        }
    }
    Ok(())
}

fn place(location: &Location) -> String {
    format!("{}:{}", location.path().display(), location.start().line)
}

fn origins(origins: &[Origin]) -> String {
    let origin = |origin: &Origin| match origin {
        Origin::Source(at) => {
            format!(" @{}:{}", at.path().file_name().unwrap_or_default().display(), at.start().line)
        }
        Origin::File(path) => format!(" @{}", path.file_name().unwrap_or_default().display()),
        Origin::Argument(word) => format!(" @{word}"),
    };
    origins.iter().take(4).map(origin).collect()
}

fn shown(fact: &Fact) -> String {
    let text = match &fact.datum {
        Datum::Unknown => "?".to_owned(),
        Datum::None => "None".to_owned(),
        Datum::Bool(truth) => truth.to_string(),
        Datum::Int(whole) => whole.to_string(),
        Datum::Float(real) => format!("{real:?}"),
        Datum::Text(text) => format!("{text:?}"),
        Datum::List(items) => format!("[{}]", items.iter().take(8).map(shown).collect::<Vec<_>>().join(", ")),
        Datum::Map(entries) => format!(
            "{{{}}}",
            entries.iter().map(|(key, it)| format!("{key}: {}", shown(it))).collect::<Vec<_>>().join(", ")
        ),
    };
    text + &origins(&fact.origins[..fact.origins.len().min(1)])
}
