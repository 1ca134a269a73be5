//! Finding and reading a configuration, in each of its shapes.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Map, Value, json};
use tempfile::TempDir;
use yarnfit::conf::{ConfSet, Document, NoFiles};
use yarnfit::queue::Scheduler;
use yarnfit::version::Version;

use crate::common::{Ran, testdata, yarnfit};

pub const SCHEDULER: &str = "capacity-scheduler.xml";

/// `root` with two children.
pub const TWO_QUEUES: &str = "root.queues=default,test; root.default.capacity=70; root.test.capacity=30";

/// A file with settings written as `key=value; key=value`. Keys that do not start with `yarn.` are the scheduler's.
pub fn xml(settings: &str) -> String {
    let property = |setting: &str| {
        let (key, value) = setting.split_once('=').unwrap();
        let prefix = if key.starts_with("yarn.") { "" } else { "yarn.scheduler.capacity." };
        format!("  <property>\n    <name>{prefix}{key}</name>\n    <value>{value}</value>\n  </property>\n")
    };
    let properties: String = settings.split("; ").filter(|it| !it.is_empty()).map(property).collect();
    format!("<configuration>\n{properties}</configuration>\n")
}

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// Runs a command line that needs no quoting.
pub fn run_in(folder: &TempDir, line: &str) -> Ran {
    Ran::of(yarnfit(line.split(' ')).current_dir(folder))
}

fn including(href: &str) -> String {
    xml(TWO_QUEUES).replace("</configuration>", &format!("<include href='{href}'/></configuration>"))
}

#[test]
fn malformed_xml_is_a_no_and_a_missing_file_is_no_answer() {
    let folder = folder(&[("broken.xml", "<configuration>\n<property>\n</configuration>")]);
    run_in(&folder, "validate broken.xml").exits(1).says("broken.xml:3:1");
    run_in(&folder, "validate none.xml").exits(2).says("none.xml");
    run_in(&folder, "validate .").exits(2).says("there is no ./capacity-scheduler.xml");
}

#[test]
fn the_variables_name_the_conf_directory_in_hadoops_order() {
    let (good, bad) = (xml(TWO_QUEUES), xml(""));
    let folder =
        folder(&[("etc/hadoop/capacity-scheduler.xml", &good), ("bad/capacity-scheduler.xml", &bad)]);
    let with = |variables: &[(&str, &str)]| {
        Ran::of(yarnfit(["validate"]).current_dir(&folder).envs(variables.to_vec()))
    };
    with(&[("HADOOP_HOME", ".")]).exits(0);
    with(&[("HADOOP_HOME", "."), ("HADOOP_CONF_DIR", "bad")]).exits(1);
    with(&[("HADOOP_CONF_DIR", "bad"), ("YARN_CONF_DIR", "etc/hadoop")]).exits(0);
    with(&[("HADOOP_HOME", "."), ("HADOOP_CONF_DIR", "none")]).exits(2).says("none is not there");
}

#[test]
fn the_version_is_the_flags_then_the_variables_then_that_of_the_jars() {
    let jars =
        ["share/hadoop/common/hadoop-common-3.2.4.jar", "share/hadoop/common/hadoop-common-3.2.4-tests.jar"];
    let folder = folder(&[(SCHEDULER, &xml(TWO_QUEUES)), (jars[0], ""), (jars[1], "")]);
    let with = |flags: &[&str], variable| {
        let mut command = yarnfit(["validate", ".", "--format", "json"].iter().chain(flags));
        Ran::of(command.current_dir(&folder).env("HADOOP_HOME", ".").env("YARNFIT_HADOOP", variable))
    };
    assert_eq!(with(&["--hadoop", "3.4.1"], "3.5").json()["hadoop"], "3.4");
    assert_eq!(with(&[], "3.5").json()["hadoop"], "3.5");
    let from_jars = with(&[], "").json();
    assert_eq!(
        (&from_jars["hadoop"], &from_jars["assumptions"][0]["key"]),
        (&json!("3.3"), &json!("Hadoop 3.2.4"))
    );
    with(&["--hadoop", "2.10"], "").exits(2).says("cannot predict");
}

#[test]
fn standard_input_takes_its_site_from_flags_alone() {
    let scheduler = xml(&TWO_QUEUES.replace("30", "${yarn.share}"));
    let folder =
        folder(&[("in", &scheduler), ("yarn-site.xml", "broken"), ("site.xml", &xml("yarn.share=30"))]);
    let with = |flags: &str| {
        let input = fs::File::open(folder.path().join("in")).unwrap();
        Ran::of(yarnfit(format!("validate - {flags}").split(' ')).current_dir(&folder).stdin(input))
    };
    with("--site site.xml").exits(0);
    with("--site site.xml -D yarn.share=31").exits(1).says("101%");
    with("-D yarn.share").exits(2).says("is not KEY=VALUE");
}

#[test]
fn an_include_is_read_only_from_inside_the_conf_directory() {
    let folder = folder(&[("outside.xml", "private words"), ("conf/parts/inside.xml", "shown words")]);
    let path = |name| folder.path().join(name).display().to_string();
    for (link, target) in
        [("out", "../outside.xml"), ("up", ".."), ("nowhere", "../none"), ("in", "parts/inside.xml")]
    {
        symlink(target, folder.path().join("conf").join(link)).unwrap();
    }
    let validate = |href: &str| {
        fs::write(path("conf/capacity-scheduler.xml"), including(href)).unwrap();
        run_in(&folder, "validate conf")
    };
    let (inside, outside) = (path("conf/parts/inside.xml"), path("outside.xml"));
    for href in ["parts/inside.xml", "in", "../conf/in", &inside, &format!("file://{inside}")] {
        validate(href).exits(1).says("conf/parts/inside.xml:1:1");
    }
    let url = format!("file://{outside}");
    for href in
        ["../outside.xml", "out", "up/outside.xml", "nowhere", "none/../../outside.xml", &outside, &url]
    {
        let ran = validate(href).exits(0).says("unread-include");
        assert!(!ran.stdout.contains("private"), "{ran:?}");
    }
    validate("parts/none.xml").exits(1).says("bad-include");
}

/// Set `YARNFIT_CASES` to try another file of recorded cases.
#[test]
fn every_recorded_configuration_gets_its_verdict_in_the_other_shapes() {
    let cases = std::env::var_os("YARNFIT_CASES").map_or(testdata("cases/start.jsonl"), Into::into);
    let mut compared = 0;
    for line in fs::read_to_string(Path::new(&cases)).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let Some(shapes) = shapes(case["files"].as_object().unwrap()) else { continue };
        for version in Version::ALL {
            let mut verdicts = shapes.iter().map(|files| Scheduler::start(files, version).1.has_errors());
            let as_xml = verdicts.next();
            assert!(verdicts.all(|verdict| Some(verdict) == as_xml), "{} on {version}", case["id"]);
        }
        compared += 1;
    }
    println!("{compared} configurations");
    assert!(compared > 100, "only {compared} configurations could be written in the other shapes");
}

/// The files as XML, and then in each other shape that can hold them. `None` unless they are lists of pairs.
fn shapes(files: &Map<String, Value>) -> Option<Vec<ConfSet>> {
    type Pairs = Vec<(String, String)>;
    let pairs =
        |(name, body): (&String, &Value)| Some((name.clone(), serde_json::from_value(body.clone()).ok()?));
    let files: Vec<(String, Pairs)> = files.iter().map(pairs).collect::<Option<_>>()?;
    let of = |name| files.iter().find(|(file, _)| file == name).map(|(_, pairs)| pairs);
    let as_xml = |pairs: &Pairs| {
        let escape = |text| quick_xml::escape::escape(text);
        let property =
            |(key, value)| format!("<property><name>{key}</name><value>{value}</value></property>");
        format!(
            "<c>{}</c>",
            pairs.iter().map(|(key, value)| property((escape(key), escape(value)))).collect::<String>()
        )
    };
    let read = |text: String| ConfSet::read("settings", text.as_bytes(), &NoFiles);
    let site =
        |name| of(name).map(|pairs| Document::from_xml(name, as_xml(pairs).as_bytes(), &NoFiles).into());
    let beside_sites = |text| ConfSet {
        core_site: site("core-site.xml"),
        yarn_site: site("yarn-site.xml"),
        resource_types: site("resource-types.xml"),
        ..read(text)
    };
    let classification = |(name, pairs): &(String, Pairs)| {
        let members: Vec<_> =
            pairs.iter().map(|(key, value)| format!("{}: {}", json!(key), json!(value))).collect();
        let name = json!(name.trim_end_matches(".xml"));
        format!(r#"{{"Classification": {name}, "Properties": {{{}}}}}"#, members.join(", "))
    };

    let scheduler = of(SCHEDULER)?;
    let listed: Vec<_> =
        scheduler.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
    let mut shapes = vec![
        beside_sites(as_xml(scheduler)),
        beside_sites(json!({"property": listed}).to_string()),
        read(format!("[{}]", files.iter().map(classification).collect::<Vec<_>>().join(", "))),
    ];
    let fits_a_line =
        |value: &str| !value.contains(['\n', '\r']) && (value == value.trim_end() || value == " ");
    if scheduler.iter().all(|(key, value)| !key.contains('=') && fits_a_line(value)) {
        shapes.push(beside_sites(scheduler.iter().map(|(key, value)| format!("{key}={value}\n")).collect()));
    }
    Some(shapes)
}

#[test]
fn a_scheduler_file_cannot_print_a_site_files_secret() {
    let site = "<c><property name='fs.s3a.secret.key' value='SEKRET'/><property name='db' value='SEKRET'/>
        <property name='pin.password' value='7351'/><property name='yarn.alias' value='${db}'/>
        <property name='yarn.store' value='db://me:SEKRET@host'/><property name='share' value='30'/></c>";
    let old = xml(&TWO_QUEUES.replace("30", "${share}"));
    for name in ["fs.s3a.secret.key", "db", "pin.password", "yarn.alias", "yarn.store", "${db}"] {
        let uses = format!("root.test.capacity=${{{name}}}; root.acl_submit_applications=${{{name}}}");
        let new = xml(&format!("{TWO_QUEUES}; {uses}"));
        let including = new.replace("</configuration>", "<include href='core-site.xml'/></configuration>");
        let folder = folder(&[
            ("old.xml", &old),
            ("new.xml", &new),
            ("including.xml", &including),
            ("core-site.xml", site),
            ("yarn-site.xml", &xml("yarn.acl.enable=true")),
        ]);
        for command in ["validate new.xml", "validate including.xml", "diff old.xml new.xml"] {
            let ran = run_in(&folder, &format!("{command} --hadoop 3.4")).says("may be a secret");
            assert!(!ran.stdout.contains("SEKRET") && !ran.stdout.contains("7351"), "{}", ran.stdout);
        }
        assert!(!run_in(&folder, "validate old.xml --hadoop 3.4").exits(0).stdout.contains("secret"));
    }
}
