//! Each output format, with a file name that would break it if it were not escaped.

use serde_json::json;

use super::*;

const AWKWARD: &str = if cfg!(windows) { "训练 a&b,100%#.py" } else { "训练 a&b,100%#<\":\u{1b}\n.py" };

fn output(format: &str) -> Run {
    let run = Project::new(&[(AWKWARD, MISTAKE)]).run(&["check", "--output-format", format]);
    assert_eq!(run.code, 1, "{run:?}");
    run
}

/// How the name is shown, given how the characters that only Unix allows are.
fn name(common: &str, unix: &str) -> String {
    format!("{common}{}.py", if cfg!(windows) { "" } else { unix })
}

#[test]
fn full_shows_the_source_the_crash_and_the_fix() {
    let text = output("full").stdout;
    let place = format!("--> {}:2:", name("训练 a&b,100%#", r#"<":\u{1b}\n"#));
    let parts = [
        "warning[excessive-workers]: ",
        &place,
        "num_workers=32)",
        "^^",
        "seen to crash with: ",
        "num_workers=8)",
        "1 warning.",
    ];
    parts.iter().fold(text.as_str(), |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("{part} in\n{text}")).1
    });
    let folklore = text.lines().find(|line| line.contains("illegal memory access")).unwrap();
    assert!(folklore.contains("people report"), "{folklore}");
}

#[test]
fn a_suggested_crash_is_in_json_but_not_in_full() {
    let base = "size = 512\ntrain_dataloader = dict(dataset=dict(size=size))\n";
    let project = Project::new(&[("base.py", base), ("mine.py", "_base_ = 'base.py'\nsize = 256\n")]);
    assert_eq!(json(&project, &[]).json()[0]["crashes"], json!(["empty-dataset"]));
    let text = project.run(&["check"]).stdout;
    assert!(text.contains("[ineffective-override]") && !text.contains("empty-dataset"), "{text}");
}

#[test]
fn full_tames_long_lines_and_control_characters() {
    let data = "'\u{1b}[2J\u{9b}训', ".repeat(20_000);
    let project = Project::new(&[("a.py", &MISTAKE.replace("data,", &format!("[{data}],")))]);
    let output = project.command(&["check"]).env("CLICOLOR_FORCE", "1").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.len() < 3000 && text.contains("num_workers=32"), "{text}");
    assert!(!text.contains("\u{1b}[2J") && !text.contains('\u{9b}'), "{text}");
}

#[test]
fn concise_is_one_line_a_finding() {
    let text = output("concise").stdout;
    let line = text.lines().next().unwrap();
    assert!(line.starts_with(&format!("{}:2:", name("训练 a&b,100%#", r#"<":\u{1b}\n"#))), "{line}");
    assert!(line.contains(": warning[excessive-workers] "), "{line}");
}

#[test]
fn json_has_the_promised_fields() {
    let run = output("json");
    let finding = &run.json()[0];
    let keys: Vec<_> = finding.as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        [
            "rule",
            "severity",
            "message",
            "path",
            "cell",
            "start",
            "end",
            "related",
            "crashes",
            "fix",
            "other_fixes"
        ]
    );
    assert_eq!(finding["path"], AWKWARD);
    assert!(finding["crashes"].as_array().unwrap().contains(&json!("illegal-memory-access")));
    let (start, end) = (json!({"line": 2, "column": 39}), json!({"line": 2, "column": 41}));
    assert_eq!(
        finding["fix"]["edits"],
        json!([{"path": AWKWARD, "cell": null, "start": start, "end": end, "text": "8"}])
    );
    assert!(run.stderr.starts_with("Checked 1 file: 1 warning."), "{run:?}");
}

#[test]
fn github_is_one_command_a_finding() {
    let text = output("github").stdout;
    let file = name("训练 a&b%2C100%25#", r#"<"%3A\u{1b}%0A"#);
    assert!(
        text.starts_with(&format!("::warning title=trainlint (excessive-workers),file={file},line=2,")),
        "{text}"
    );
    assert_eq!(text.lines().count(), 1);
}

#[test]
fn sarif_has_an_encoded_uri() {
    let log = output("sarif").json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let uri = name("%E8%AE%AD%E7%BB%83%20a%26b%2C100%25%23", "%3C%22%3A%1B%0A");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], uri);
    assert_eq!(result["ruleId"], run["tool"]["driver"]["rules"][0]["id"]);
    assert_eq!(result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"], "8");
}

#[test]
fn gitlab_fingerprints_are_distinct_and_outlive_a_move() {
    assert_eq!(
        output("gitlab").json()[0]["location"],
        json!({"path": AWKWARD, "lines": {"begin": 2, "end": 2}})
    );
    let fingerprints = |padding: &str| {
        let project = Project::new(&[("a.py", &format!("{padding}{MISTAKE}{MISTAKE}"))]);
        let issues = project.run(&["check", "--output-format", "gitlab"]).json();
        [0, 1].map(|index| issues[index]["fingerprint"].as_str().unwrap().to_owned())
    };
    let [first, second] = fingerprints("");
    assert_ne!(first, second);
    assert_eq!(fingerprints("\n\n"), [first, second]);
}

#[test]
fn junit_fails_only_on_what_fails_the_run() {
    let text = output("junit").stdout;
    let file = name("训练 a&amp;b,100%#", r"&lt;&quot;:\u{1b}\n");
    assert!(text.contains(&format!(r#"<testsuite name="{file}" tests="1" failures="1""#)), "{text}");
    for code in [NOTE, ""] {
        let text = Project::new(&[("a.py", code)]).run(&["check", "--output-format", "junit"]).stdout;
        assert!(text.contains("<testcase ") && !text.contains("<failure"), "{text}");
    }
}

#[test]
fn statistics_put_the_commonest_rule_first() {
    let project = Project::new(&[("a.py", MISTAKE), ("b.py", NOTE), ("c.py", NOTE)]);
    let table = "2  info     unused-ignore      2 with a fix\n1  warning  excessive-workers  1 with a fix\n";
    assert!(project.run(&["check", "--statistics"]).stdout.starts_with(table));
    let first = json!({"rule": "unused-ignore", "severity": "info", "count": 2, "fixable": 2});
    assert_eq!(json(&project, &["--statistics"]).json()[0], first);
}

#[test]
fn the_output_file_gets_the_findings_without_colour() {
    let project = Project::new(&[("a.py", MISTAKE)]);
    let printed = project.run(&["check", "--quiet"]);
    assert!(
        printed.stdout.contains("excessive-workers") && !printed.stdout.contains("Checked"),
        "{printed:?}"
    );
    let run = project.run(&["check", "-o", "reports/lint.txt"]);
    assert!(run.code == 1 && run.stdout.starts_with("Checked 1 file"), "{run:?}");
    assert_eq!(project.read("reports/lint.txt"), printed.stdout);

    let run = project.run(&["check", "-o", "a.py/lint.txt"]);
    assert!(run.code == 2 && run.stderr.contains("a.py/lint.txt"), "{run:?}");
}

#[test]
fn a_finding_that_cannot_crash_names_no_crash() {
    let config = "default_scope = 'mmseg'\nlr_config = dict(policy='poly')\ntrain_dataloader = dict(samples_per_gpu=2)\n";
    let findings = json(&Project::new(&[("a.py", config)]), &[]).json();
    assert_eq!([0, 1].map(|at| findings[at]["crashes"].as_array().unwrap().is_empty()), [true, false]);
}

#[cfg(unix)]
#[test]
fn standard_output_as_the_output_file_keeps_the_log_behind_it() {
    let project = Project::new(&[("a.py", MISTAKE), ("log", "first\n")]);
    for name in ["/dev/stdout", "-"] {
        let log = std::fs::File::options().append(true).open(project.path("log")).unwrap();
        project
            .command(&["check", "-q", "--output-format=concise", "-o", name])
            .stdout(log)
            .status()
            .unwrap();
    }
    let starts: Vec<_> = project.read("log").lines().map(|line| line[..5].to_owned()).collect();
    assert_eq!(starts, ["first", "a.py:", "a.py:"]);
}

#[test]
fn a_ci_job_in_a_subfolder_names_files_from_the_root_of_its_repository() {
    let project =
        Project::new(&[("job/repo/.git", ""), ("job/repo/sub/a.py", MISTAKE), ("job/repo/b.py", MISTAKE)]);
    for (variable, folder) in
        [("GITHUB_WORKSPACE", "job/repo"), ("GITHUB_WORKSPACE", "job"), ("CI_PROJECT_DIR", "job/repo")]
    {
        let print = |format| {
            let mut command = project.command(&["check", ".", "../b.py", "--output-format", format]);
            command.current_dir(project.path("job/repo/sub")).env(variable, project.path(folder));
            String::from_utf8(command.output().unwrap().stdout).unwrap()
        };
        let parsed = |format| serde_json::from_str::<serde_json::Value>(&print(format)).unwrap();
        let github = print("github");
        assert!(github.contains(",file=b.py,") && github.contains(",file=sub/a.py,"), "{github}");
        assert_eq!(parsed("gitlab")[1]["location"]["path"], "sub/a.py");
        assert_eq!(parsed("json")[1]["path"], "a.py");

        let run = &parsed("sarif")["runs"][0];
        let artifact = &run["results"][1]["locations"][0]["physicalLocation"]["artifactLocation"];
        assert_eq!(artifact["uri"], "sub/a.py");
        let base = &run["originalUriBaseIds"][artifact["uriBaseId"].as_str().unwrap()]["uri"];
        assert!(base.as_str().unwrap().ends_with("/job/repo/"), "{base}");
    }
}
