use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::conf::tests::{Folder, document, property};

fn try_edit(bytes: &[u8], edits: &[(&str, Option<&str>)]) -> Result<Vec<u8>, Error> {
    let folder = Arc::new(Folder(vec![("part.xml", format!("<c>{}</c>", property("part", "1")))]));
    let site = document(r#"<c><property name="pinned" value="1" final="true"/></c>"#);
    let files = ConfSet::read("f", bytes, &*folder);
    let files = ConfSet { yarn_site: Some(site.into()), files: folder, ..files };
    let edits = edits.iter().map(|&(key, value)| (key.into(), value.map(Into::into))).collect();
    Ok(apply(&files, bytes, &edits)?.0)
}

fn edit(text: &str, key: &str, value: Option<&str>) -> String {
    String::from_utf8(try_edit(text.as_bytes(), &[(key, value)]).unwrap()).unwrap()
}

#[test]
fn only_the_text_of_a_value_changes() {
    for (before, value, after) in [
        ("<value>1</value>", "a<&b", "<value>a&lt;&amp;b</value>"),
        ("<value>\n  1\n</value>", "2", "<value>\n  2\n</value>"),
        ("<value> admins</value>", "bob", "<value>bob</value>"),
        ("<value>1<!-- was 5 -->0</value>", "2", "<value>2<!-- was 5 --></value>"),
        ("<value><![CDATA[a&b]]></value>", "c&d", "<value><![CDATA[c&d]]></value>"),
        ("<value><![CDATA[a]]></value>", "]]>", "<value>]]&gt;</value>"),
        ("<value></value>", "2", "<value>2</value>"),
        ("<value />", "2", "<value>2</value>"),
    ] {
        let file = |value| format!("<c><property><name>a</name>{value}</property></c>");
        assert_eq!(edit(&file(before), "a", Some(value)), file(after));
    }
    let attribute = edit("<c><property name='a' value='1'/></c>", "a", Some("'\n\""));
    assert_eq!(attribute, "<c><property name='a' value='&#39;&#10;\"'/></c>");
}

#[test]
fn of_duplicates_the_one_that_counts_changes_and_all_are_unset() {
    let file =
        |a, b, c| format!("<c><property name='a' {a}/><property name='a' {b}/><property name='a' {c}/></c>");
    let (one, two, pinned) = ("value='1'", "value='2'", "value='1' final='true'");
    assert_eq!(edit(&file(one, one, ""), "a", Some("2")), file(one, two, ""));
    assert_eq!(edit(&file(one, pinned, one), "a", Some("2")), file(one, "value='2' final='true'", one));
    assert_eq!(edit(&file(one, pinned, one), "a", None), "<c></c>");
}

#[test]
fn a_new_property_follows_its_nearest_relative_in_that_ones_style() {
    let block = |key: &str| {
        format!("\t<property>\r\n\t\t<name>{key}</name>\r\n\t\t<value>1</value>\r\n\t</property>\r\n")
    };
    let file =
        |keys: &[&str]| format!("<c>\r\n{}</c>", keys.iter().map(|key| block(key)).collect::<String>());
    assert_eq!(edit(&file(&["a.x", "b.x"]), "a.y", Some("1")), file(&["a.x", "a.y", "b.x"]));
    assert_eq!(edit("<c />", "a", Some("1")), format!("<c >\n  {}\n</c>", property("a", "1")));
}

#[test]
fn a_change_that_would_not_count_or_would_do_more_is_refused() {
    let entity =
        format!("<!DOCTYPE c [<!ENTITY e '{}{}'>]><c>&e;</c>", property("a", "1"), property("b", "1"));
    for (text, key, value, cause) in [
        ("<c><include href='part.xml'/></c>", "part", Some("2"), "included file, at part.xml:1:"),
        ("<c><include href='part.xml'/></c>", "part", None, "included file"),
        ("<c/>", "pinned", Some("2"), "is final at"),
        ("<c/>", "a", None, "does not set a"),
        ("<c/>", "a", Some(""), "empty value"),
        ("<c/>", "a", Some("\x1b"), "XML forbids"),
        (&entity, "a", Some("2"), "cannot be made alone"),
        (&entity, "a", None, "cannot be made alone"),
        ("a=1", "a", Some("2"), "is not XML"),
    ] {
        let error = try_edit(text.as_bytes(), &[(key, value)]).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

/// A file with the keys `k0`, `k1` and so on, and their values.
fn files() -> impl Strategy<Value = (Vec<u8>, Vec<String>)> {
    let forms = select(vec![
        "<property><name>K</name><value>V</value></property>",
        "<property>\n    <name> K </name>\n    <value>V</value>\n    <description>é</description>\n  </property>",
        "<property><value><!-- c -->V</value><name>K</name><final>true</final></property>",
        "<property name='K' value=\"V\"/>",
        "<property name='K' value='lost'/><property><name>K</name><value>V</value></property>",
    ]);
    let gaps = select(vec!["", " ", "\n", "\n\t", "\n\n  ", " <!-- c -->\n  ", " <!-- c\n -->"]);
    let properties = prop::collection::vec((gaps.clone(), forms, "[0-9]{1,3}|[a-z ,*&]{1,8}"), 1..5);
    (properties, gaps, select(vec!["\n", "\r\n", "\r"]), 0..5).prop_map(
        |(properties, last, line_end, saved)| {
            let mut text = String::from("<c>");
            for (index, (gap, form, value)) in properties.iter().enumerate() {
                text += gap;
                text += &form.replace('K', &format!("k{index}")).replace('V', &value.replace('&', "&amp;"));
            }
            let text = format!("{text}{last}</c>\n").replace('\n', line_end);
            let bytes = match saved {
                0 => text.into_bytes(),
                1 => format!("\u{feff}{text}").into_bytes(),
                2 => encode(&text, UTF_16LE, b"\xff\xfe"),
                3 => encode(&text, UTF_16BE, b"\xfe\xff"),
                _ => encode(
                    &format!("<?xml version='1.0' encoding='latin1'?>{text}"),
                    encoding_rs::WINDOWS_1252,
                    b"",
                ),
            };
            (bytes, properties.into_iter().map(|(_, _, value)| value).collect())
        },
    )
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn setting_and_setting_back_gives_the_original_bytes(
        (bytes, values) in files(),
        which: Index,
        value in "[0-9]{4}|x[a-z <>&'\"\t\r\né€😀\\]]{0,8}",
    ) {
        let index = which.index(values.len());
        let key = format!("k{index}");
        let changed = try_edit(&bytes, &[(&key, Some(&value)), ("new", Some(&value))]).unwrap();
        let conf = ConfSet::read("f", &changed, &Folder(Vec::new())).view(View::Start);
        for key in [&key, "new"] {
            prop_assert_eq!(conf.property(key).unwrap().value.as_ref(), Some(&value));
        }
        prop_assert_eq!(try_edit(&changed, &[(&key, Some(&values[index])), ("new", None)]).unwrap(), bytes);
    }
}
