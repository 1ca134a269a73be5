//! `validate` and `explain`.
//!
//! Each file in testdata/validate/{ok,warn,err} is a case. `<?args ...?>` gives its flags, and `<?expect RULE...?>`
//! the warnings and notes that are due on that line. What is printed for people is pinned in testdata/validate/output;
//! `INSTA_UPDATE=always` rewrites that.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;
use yarnfit::conf::PREFIX;

use crate::common::{Ran, run, testdata, yarnfit};

#[test]
fn good_files_get_no_diagnostic() {
    check("ok", 0);
}

#[test]
fn doubtful_files_get_their_warnings_and_notes() {
    check("warn", 0);
}

#[test]
fn refused_files_get_their_errors() {
    check("err", 1);
}

fn check(folder: &str, exit: i32) {
    for (path, text) in cases(folder) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let file = format!("{folder}/{name}.xml");
        let flags = instructions(&text, "args").map(|(_, word)| word);
        let mut args: Vec<&str> = [file.as_str()].into_iter().chain(flags).collect();
        if !args.contains(&"--hadoop") {
            args.extend(["--hadoop", "3.5"]);
        }

        let answer = validate(&[&args[..], &["--format", "json"]].concat()).exits(exit).json();
        let advice = diagnostics(&answer).iter().filter(|diagnostic| diagnostic["severity"] != "error");
        let mut found: Vec<_> =
            advice.map(|it| (it["line"].as_u64().unwrap(), it["rule"].as_str().unwrap())).collect();
        let mut expected: Vec<_> = instructions(&text, "expect").collect();
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!(found, expected, "{file}");
        assert_eq!(answer["accepted"], exit == 0, "{file}");
        assert!(diagnostics(&answer).iter().all(|diagnostic| diagnostic["help"].is_string()), "{file}");

        if folder != "ok" {
            let printed = validate(&args).exits(exit).stdout;
            let mut settings = insta::Settings::clone_current();
            settings.set_snapshot_path(testdata("validate/output"));
            settings.set_prepend_module_to_snapshot(false);
            settings.set_omit_expression(true);
            settings.bind(|| insta::assert_snapshot!(name, printed));
        }
    }
}

#[test]
fn every_warning_and_note_has_a_case() {
    let texts: Vec<String> = cases("warn").into_iter().map(|(_, text)| text).collect();
    let mut fired: BTreeSet<&str> =
        texts.iter().flat_map(|text| instructions(text, "expect")).map(|(_, rule)| rule).collect();
    fired.insert("start-only-file"); // It needs a directory, and has the next test.
    let missing: Vec<_> =
        yarnfit::lint::own_rules().map(|rule| rule.name).filter(|name| !fired.contains(name)).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn a_scheduler_setting_in_core_site_is_reported() {
    let conf = conf_dir(ONE_QUEUE);
    fs::write(conf.path().join("core-site.xml"), xml(&[("maximum-applications", "5")])).unwrap();
    validate(&[name_of(&conf)]).exits(0).says("warning[start-only-file]");
}

#[test]
fn strict_fails_on_a_warning_but_not_on_a_note() {
    let answer = validate(&["warn/keys.xml", "--strict", "--format", "json"]).exits(1).json();
    assert_eq!(answer["accepted"], true);
    validate(&["warn/names.xml", "--strict", "--allow", "odd-queue-name"])
        .exits(0)
        .says("note[ambiguous-name]");
}

#[test]
fn only_a_known_warning_or_note_can_be_allowed() {
    validate(&["err/several.xml", "--allow", "bad-number"]).exits(2).says("cannot be allowed");
    validate(&["ok/defaults.xml", "--allow", "unknown-kye"]).exits(2).says("did you mean `unknown-key`?");
}

#[test]
fn several_configurations_get_one_verdict_each() {
    let answer = validate(&["ok/defaults.xml", "err/several.xml", "--hadoop", "3.4", "--format", "json"])
        .exits(1)
        .json();
    assert_eq!((&answer["hadoop"], &answer["accepted"]), (&json!("3.4"), &json!(false)));
    let results = json!([
        {"conf": "ok/defaults.xml", "accepted": true},
        {"conf": "err/several.xml", "accepted": false},
    ]);
    assert_eq!(answer["results"], results);
}

#[test]
fn versions_that_disagree_give_no_answer() {
    let conf = conf_dir(&[("root.queues", "default"), ("root.default.capacity", "1w")]);
    validate(&[name_of(&conf)])
        .exits(2)
        .says("(on 3.3 only)")
        .says("Hadoop 3.4 and 3.5 will start on this file, but 3.3 will not");
    let answer = validate(&[name_of(&conf), "--format", "json"]).exits(2).json();
    assert_eq!(answer["results"][0]["versions"], json!({"3.3": false, "3.4": true, "3.5": true}));
    validate(&[name_of(&conf), "--hadoop", "3.4"]).exits(0);
}

#[test]
fn there_is_no_refresh_from_a_file_that_does_not_start() {
    validate(&["ok/defaults.xml", "--from", "err/several.xml"])
        .exits(2)
        .says("nothing starts on the --from file");
}

#[test]
fn sarif_names_the_rule_and_the_region() {
    let log = validate(&["./warn/unlisted.xml", "--format", "sarif"]).exits(0).json();
    assert_eq!(log["version"], "2.1.0");
    let (rule, result) = (&log["runs"][0]["tool"]["driver"]["rules"][0], &log["runs"][0]["results"][0]);
    assert_eq!((&rule["id"], &result["level"]), (&result["ruleId"], &json!("warning")));
    let region = json!({"startLine": 6, "startColumn": 19, "endLine": 6, "endColumn": 73});
    let place = json!({"artifactLocation": {"uri": "warn/unlisted.xml"}, "region": region});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
}

#[test]
fn a_file_cannot_add_a_github_command_or_a_terminal_escape() {
    let conf = conf_dir(&[ONE_QUEUE, &[("user-metrics.enable", "50%\n::error::\u{9b}2J\u{202e}")]].concat());
    let annotations = validate(&[name_of(&conf), "--format", "github"]).exits(0).stdout;
    let commands: Vec<&str> = annotations.lines().filter(|line| line.starts_with("::")).collect();
    assert!(
        matches!(commands[..], [only] if only.starts_with("::warning file=") && only.contains("`50%25\\n")),
        "{annotations}"
    );
    for printed in [annotations, validate(&[name_of(&conf)]).stdout] {
        assert!(!printed.contains(['\u{9b}', '\u{202e}']), "{printed}");
    }
}

#[test]
fn a_password_in_a_site_file_is_never_quoted() {
    let conf = conf_dir(ONE_QUEUE);
    let password = "<property><name>ldap.bind</name><value>hunter2</value></property>";
    let bad = "<property><name>yarn.scheduler.minimum-allocation-mb</name><value>x</value></property>";
    for properties in [format!("{password}{bad}{password}"), password.replace("hunter2", "hunter2&")] {
        fs::write(conf.path().join("yarn-site.xml"), format!("<configuration>{properties}</configuration>"))
            .unwrap();
        let ran = validate(&[name_of(&conf)]).exits(1).says("yarn-site.xml:1:");
        assert!(!ran.stdout.contains("hunter2"), "{}", ran.stdout);
    }
}

#[test]
fn people_see_a_rule_a_few_times_and_json_has_them_all() {
    let keys: Vec<String> = (0..100).map(|number| format!("root.q{number}.capacity")).collect();
    let conf = conf_dir(
        &keys.iter().map(|key| (key.as_str(), "1")).chain(ONE_QUEUE.iter().copied()).collect::<Vec<_>>(),
    );
    let printed =
        validate(&[name_of(&conf)]).says("and 80 more of unlisted-queue").says("100 warnings").stdout;
    assert_eq!(printed.matches("warning[").count(), 20);
    assert_eq!(diagnostics(&validate(&[name_of(&conf), "--format", "json"]).json()).len(), 100);
}

#[test]
fn explain_prints_one_rule_or_lists_them_all() {
    run(["explain", "am-fraction"]).exits(0).says("`10` means 1000%");
    run(["explain", "am-fractoin"]).exits(2).says("did you mean `am-fraction`?");
    let listed = run(["explain", "--format", "json"]).exits(0).json();
    assert_eq!(listed["rules"].as_array().unwrap().len(), yarnfit::lint::rules().count());
}

#[test]
fn reference_page_is_current() {
    crate::docs::assert_current("docs/rules.md", &yarnfit::lint::reference());
}

const ONE_QUEUE: &[(&str, &str)] = &[("root.queues", "default"), ("root.default.capacity", "100")];

/// Runs `validate` in testdata/validate.
fn validate(args: &[&str]) -> Ran {
    Ran::of(yarnfit(["validate"]).args(args).current_dir(testdata("validate")))
}

fn diagnostics(answer: &Value) -> &[Value] {
    answer["diagnostics"].as_array().unwrap()
}

fn cases(folder: &str) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(testdata("validate").join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(!cases.is_empty());
    cases
}

/// Each word of each `<?name ...?>`, with its line.
fn instructions<'a>(text: &'a str, name: &str) -> impl Iterator<Item = (u64, &'a str)> + use<'a> {
    let opening = format!("<?{name} ");
    let inside = move |(number, line): (u64, &'a str)| {
        Some((number, line.split_once(&opening)?.1.strip_suffix("?>")?))
    };
    (1..)
        .zip(text.lines())
        .filter_map(inside)
        .flat_map(|(number, words)| words.split(' ').map(move |word| (number, word)))
}

/// A directory with only a scheduler file. Keys are given without their prefix.
fn conf_dir(settings: &[(&str, &str)]) -> TempDir {
    let dir = TempDir::new().unwrap();
    fs::write(dir.path().join("capacity-scheduler.xml"), xml(settings)).unwrap();
    dir
}

fn name_of(dir: &TempDir) -> &str {
    dir.path().to_str().unwrap()
}

fn xml(settings: &[(&str, &str)]) -> String {
    let property = |(key, value): &(&str, &str)| {
        format!("<property><name>{PREFIX}{key}</name><value>{value}</value></property>\n")
    };
    format!("<configuration>\n{}</configuration>\n", settings.iter().map(property).collect::<String>())
}
