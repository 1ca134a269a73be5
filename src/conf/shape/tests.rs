use crate::conf::tests::{found, property, settings};
use crate::conf::{ConfSet, NoFiles};

fn read(text: &str) -> ConfSet {
    ConfSet::read("f", text.as_bytes(), &NoFiles)
}

#[test]
fn every_shape_gives_the_same_settings_with_places_in_its_own_text() {
    for text in [
        "\u{feff}# c\r\n\r\n a = 5 \r\nb= x\\y\nc=",
        r#"[{"Classification": "capacity-scheduler", "Properties": {"a": 5, "b": " x\\y", "c": ""}}]"#,
        r#"{"classification": "capacity-scheduler", "properties": {"a": "5", "b": " x\\y", "c": null}}"#,
        r#"{"Cluster": {"Name": "n", "Configurations": [{"Classification": "spark-env", "Configurations": []},
            {"Classification": "capacity-scheduler", "Properties": {"a": "5", "b": " x\\y"}}]}}"#,
        r#"{"property": [{"name": "a", "value": "5"}, {"name": "b", "value": " x\\y"}]}"#,
        r#"{"configuration": {"property": [{"name": "a", "value": 5}, {"name": "b", "value": " x\\y"}]}}"#,
    ] {
        let files = read(text);
        assert_eq!(settings(&files), r"a=5 b= x\y", "{text}");
        let first = &files.scheduler.properties[0];
        assert_eq!((first.key_span.text(), first.value_span.text()), ("a", "5"), "{text}");
    }
}

#[test]
fn a_yarn_site_classification_makes_the_site_known() {
    let files = read(
        r#"[{"Classification": "yarn-site", "Properties": {"a": "1"}}, {"Classification": "capacity-scheduler"}]"#,
    );
    assert!(files.site_is_known());
    assert_eq!(settings(&files), "a=1");
}

#[test]
fn what_cannot_be_read_is_one_error_at_its_place() {
    for (text, expected) in [
        ("a=1\nb: 2\nc", "malformed-settings f:2:1"),
        ("[\n {\"a\": 1,}]", "malformed-settings f:2:10"),
        (r#"{"Classification": "capacity-scheduler", "Properties": {"a": []}}"#, "malformed-settings f:1:62"),
        (&format!("{}{}", "[".repeat(20), "]".repeat(20)), "malformed-settings f:1:10"),
        (r#"[{"Classification": "spark"}]"#, "not-capacity-scheduler f:1:1"),
        (
            "<!-- c -->\n<allocations><queue><name>a</name></queue></allocations>",
            "not-capacity-scheduler f:2:1",
        ),
        ("<c><% @settings.each do |k, v| %></c>", "not-capacity-scheduler f:1:4"),
        ("<c>{% for k in keys %}<property name='{{ k }}'/>{% endfor %}</c>", "not-capacity-scheduler f:1:39"),
        ("{% if x %}<c/>{% endif %}", "not-capacity-scheduler f:1:1"),
        ("root.a.capacity={{ share }}", "not-capacity-scheduler f:1:17"),
    ] {
        let findings = &read(text).scheduler.findings;
        assert_eq!(found(findings), [expected], "{text}");
        assert!(findings.has_errors(), "{text}");
    }
}

#[test]
fn a_placeholder_that_hadoop_takes_for_text_is_no_error() {
    let findings = |body: String| read(&format!("<c>{body}</c>")).scheduler.findings.clone();
    let in_acl = findings(property("acl", "{{ admins }}"));
    assert_eq!((in_acl.diagnostics.len(), in_acl.has_errors()), (1, false));
    assert!(findings(format!("<!-- {{% x %}} {{{{ y }}}} -->{}", property("a", "1"))).diagnostics.is_empty());
}
