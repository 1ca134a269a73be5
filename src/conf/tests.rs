//! Layers and variables, and what the other tests of this folder share.

use super::*;
use crate::diagnostic::Findings;

/// A conf directory in memory. Absolute references lie outside it.
#[derive(Debug)]
pub struct Folder(pub Vec<(&'static str, String)>);

impl Files for Folder {
    fn read(&self, reference: &str) -> Referenced {
        match self.0.iter().find(|(name, _)| *name == reference) {
            Some((_, text)) => Referenced::Found { name: reference.into(), bytes: text.clone().into() },
            None if reference.starts_with('/') => Referenced::Elsewhere,
            None => Referenced::Missing,
        }
    }
}

pub fn document(text: &str) -> Document {
    Document::from_xml("f", text.as_bytes(), &NoFiles)
}

pub fn property(key: &str, value: &str) -> String {
    format!("<property><name>{key}</name><value>{value}</value></property>")
}

/// Each diagnostic as `rule place`.
pub fn found(findings: &Findings) -> Vec<String> {
    findings
        .diagnostics
        .iter()
        .map(|it| format!("{} {}", it.rule.name, it.place.as_ref().unwrap().span))
        .collect()
}

/// The settings in force at start, as sorted `key=value` words.
pub fn settings(files: &ConfSet) -> String {
    let conf = files.view(View::Start);
    let mut pairs: Vec<_> =
        conf.properties().map(|it| format!("{}={}", it.key, it.value.as_ref().unwrap())).collect();
    pairs.sort();
    pairs.join(" ")
}

#[test]
fn each_view_has_its_own_order_of_files() {
    let named = |name| Document::from_pairs(name, [("a", name)]);
    let site = |name| Some(named(name).into());
    let files = ConfSet {
        core_site: site("core"),
        hdfs_site: site("hdfs"),
        yarn_site: site("yarn"),
        resource_types: site("types"),
        ..ConfSet::new(named("scheduler"))
    };
    let order = |view| files.layers(view).iter().map(|layer| layer.source.name()).collect::<Vec<_>>();
    assert_eq!(order(View::Start), ["types", "core", "yarn", "scheduler"]);
    assert_eq!(order(View::Refresh), ["yarn", "types", "scheduler"]);
    assert_eq!(order(View::Site), ["types", "core", "yarn"]);
    assert_eq!(order(View::Client), ["types", "core", "hdfs", "yarn"]);
}

#[test]
fn a_final_property_blocks_later_ones_but_not_an_override() {
    let site = "<c><property name='a' value='1' final='true'/><property name='b' final='true'/>
        <property name='c' value='1'/><property name='c' final='true'/><property name='d' value='1'/></c>";
    let later = Document::from_pairs("f", [("a", "2"), ("b", "2"), ("c", "2"), ("d", "")]);
    let files = ConfSet { yarn_site: Some(document(site).into()), ..ConfSet::new(later) };
    assert_eq!(settings(&files), "a=1 c=1 d=1");
    assert_eq!(settings(&files.with("-D", [("a", "3"), ("d", "")])), "a=3 c=1");
}

/// The text of `value`, or `None` if it cannot be known.
fn expand(value: &str, site_is_known: bool, defines: &[(&str, &str)]) -> (Option<String>, Findings) {
    let pairs = [("key", value), ("x", "1"), ("x1", "2"), ("ping", "${pong}"), ("pong", "${ping}")];
    let yarn_site = site_is_known.then(|| document("<c/>").into());
    let files = ConfSet { yarn_site, ..ConfSet::new(Document::from_pairs("f", pairs)) };
    let (conf, mut findings) =
        (files.with("-D", defines.iter().copied()).view(View::Start), Findings::default());
    let setting = conf.get("key", &mut findings).unwrap();
    (setting.known.then(|| setting.text.into_owned()), findings)
}

#[test]
fn variables_expand_as_in_hadoop() {
    for (value, text) in [
        ("${x}${x${x}}", "12"),
        ("${ x }${}${x}", "${ x }${}1"),
        ("${x}${none}${x}", "1${none}${x}"),
        ("${x}${key}", "${x}${key}"),
        ("${yarn.scheduler.maximum-allocation-mb}", "8192"),
        (&"${x}".repeat(19), &"1".repeat(19)),
    ] {
        let (expanded, findings) = expand(value, true, &[]);
        assert_eq!(expanded.as_deref(), Some(text));
        assert!(findings.diagnostics.is_empty() && findings.assumptions.is_empty(), "{value}");
    }
}

#[test]
fn too_many_substitutions_and_too_much_text_are_errors() {
    assert_eq!(found(&expand("${ping}", true, &[]).1), ["variable-depth f:1:5"]);
    assert_eq!(found(&expand(&"${x}".repeat(20), true, &[]).1), ["variable-depth f:1:5"]);
    assert_eq!(found(&expand("${x}${x}", true, &[("x", &"1".repeat(600_000))]).1), ["over-limit f:1:5"]);
}

#[test]
fn what_only_the_resource_manager_knows_is_assumed_unless_it_is_given() {
    for (value, variable, text) in [
        ("${env.PATH}", "env.PATH", None),
        ("${env.PATH:-5}", "env.PATH", Some("5")),
        ("${user.name}", "user.name", None),
        ("${share}", "share", None),
    ] {
        let (expanded, findings) = expand(value, false, &[]);
        assert_eq!((expanded.as_deref(), &*findings.assumptions[0].key), (text, variable));
        let (expanded, findings) = expand(value, false, &[(variable, "7")]);
        assert_eq!((expanded.as_deref(), findings.assumptions.len()), (Some("7"), 0));
    }
}
