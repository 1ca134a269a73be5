//! What is refused or read here is what Hadoop's `Configuration` refuses or reads, but for our own limits.

use crate::conf::tests::{Folder, document, found, property, settings};
use crate::conf::{ConfSet, Document, NoFiles};

const A: &str = "<property><name>a</name><value>1</value></property>";

fn with_parts(text: &str, parts: &[(&'static str, &str)]) -> Document {
    let parts = parts.iter().map(|&(name, text)| (name, format!("<c>{text}</c>"))).collect();
    Document::from_xml("f", format!("<c>{text}</c>").as_bytes(), &Folder(parts))
}

#[test]
fn malformed_xml_is_refused_at_the_fault() {
    // `^` marks the place.
    for marked in [
        "^",
        " ^<?xml version='1.0'?><c/>",
        "^<?xml version='1.2'?><c/>",
        "^<?xml encoding='UTF-8'?><c/>",
        "^<?XML version='1.0'?><c/>",
        "<?xml version='1.1'?><c>^\u{80}</c>",
        "^<?a:b?><c/>",
        "^text<c/>",
        "<c/> ^text",
        "<c/>^<c/>",
        "<c/>^<![CDATA[]]>",
        "<c/>^&#32;",
        "<c/>^</c>",
        "<c><^a>",
        "<c><a>^</c>",
        "<c><!-- a - b ^-- c --></c>",
        "<c><!-- a ^---></c>",
        "<c>^<!-- a </c>",
        "<c><!-- ^\x1b --></c>",
        "<c>^\u{ffff}</c>",
        "<c>a ^& b</c>",
        "<c>^&nbsp;</c>",
        "<c>^&#1;</c>",
        "<c>^&#X41;</c>",
        "<c>^&#xD800;</c>",
        "<c>^]]></c>",
        "<c>a <^ b</c>",
        "<c><^1a/></c>",
        "<c><^a:b:c/></c>",
        "<c><^xi:include href='a'/></c>",
        "<c><a xmlns:p='u'/><^p:a/></c>",
        "<c ^xmlns:p=''/>",
        "<c a='1' ^a='2'/>",
        "<c xmlns:p='u' xmlns:q='u' p:a='1' ^q:a='2'/>",
        "<^c a='1'b='2'/>",
        "<^c a=1/>",
        "<c a='^<'/>",
        "<c a='^&'/>",
        "^<!doctype c><c/>",
        "<c>^<!DOCTYPE c></c>",
        "<!DOCTYPE c [^<!ELEMENT c (a,b|c)>]><c/>",
        "<!DOCTYPE c [<!ENTITY e '5^%'>]><c/>",
        "<!DOCTYPE c [<!ENTITY e '&e;'>]><c>^&e;</c>",
        "<!DOCTYPE c [<!ENTITY e '<a>'>]><c>^&e;</a></c>",
        "<!DOCTYPE c [<!ENTITY e '&#60;'>]><c a='^&e;'/>",
    ] {
        let expected = format!("malformed-xml f:1:{}", marked.find('^').unwrap() + 1);
        assert_eq!(found(&document(&marked.replace('^', "")).findings), [expected], "{marked}");
    }
}

#[test]
fn a_password_with_markup_in_it_is_not_quoted() {
    for password in ["a&secret;b", "a&#secret;", "a<secret!", "a<secret b"] {
        let fault = &document(&format!("<c>{}</c>", property("a", password))).findings.diagnostics[0];
        assert!(!format!("{fault:?}").contains("secret"), "{fault:?}");
    }
}

#[test]
fn odd_but_legal_xml_is_read() {
    let dtd = "<!DOCTYPE c [<!-- ' --><!ENTITY e '&f;&#50;'><!ENTITY f '1'><!ENTITY f '9'>
        <!ELEMENT c (a,(b|c)+)?><!ELEMENT a (#PCDATA|b)*><!ATTLIST a x (p|q) #IMPLIED>]>";
    for (body, expected) in [
        (property(" a\n", " x\r\ny\r"), "a= x\ny\n"),
        (property("a", "1<!-- c --><b>2</b><![CDATA[<3>]]>&#x34;&amp;"), "a=12<3>4&"),
        (property("a", "&e;"), "a=12"),
        (property("a", "x<tag>y</tag>z"), "a=yz"),
        (format!("{A}{}", property("a", "")), "a=1"),
        (format!("{A}<property name='a' value=''/>"), "a="),
        ("<property name=' a' value='&e;\r\n&#10;'/>".into(), " a=12 \n"),
        ("<property value='2'><value></value><name>a</name></property>".into(), "a=2"),
        ("<x><p:property xmlns:p='u' p:name='a' value='1' xmlns:value='v'/></x>".into(), "a=1"),
    ] {
        let document = document(&format!("<?xml version = '1.0' ?><?pi?>{dtd}<c>{body}</c >\n<!---->"));
        assert_eq!(found(&document.findings), [""; 0], "{body}");
        assert_eq!(settings(&ConfSet::new(document)), expected, "{body}");
    }
}

#[test]
fn names_values_and_comments_know_their_places() {
    let document = document("<c><!--x-->\n<property><name> a </name>\n<value>1&amp;</value></property></c>");
    assert_eq!(document.properties[0].key_span.to_string(), "f:2:18");
    assert_eq!(document.properties[0].value_span.text(), "1&amp;");
    assert_eq!(document.comments[0].text(), "x");
}

#[test]
fn the_bytes_must_be_in_the_declared_encoding() {
    let text = |label| format!("<?xml version='1.0' encoding='{label}'?><c>{}</c>", property("a", "é"));
    let latin_1 = |label| text(label).chars().map(|c| c as u8).collect::<Vec<_>>();
    let utf_16 =
        |label| format!("\u{feff}{}", text(label)).encode_utf16().flat_map(u16::to_be_bytes).collect();
    let read = |bytes: Vec<u8>| Document::from_xml("f", &bytes, &NoFiles);
    for bytes in [text("utf8").into(), latin_1("ISO-8859-1"), utf_16("UTF-16")] {
        let document = read(bytes);
        assert!(!document.findings.has_errors());
        assert_eq!(settings(&ConfSet::new(document)), "a=é");
    }
    let mislabelled = ["UTF-16", "US-ASCII", "ANSI", "macintosh"].map(|label| text(label).into());
    for bytes in [latin_1("UTF-8"), utf_16("UTF-8"), utf_16("UTF-16LE")].into_iter().chain(mislabelled) {
        assert_eq!(read(bytes).findings.diagnostics[0].rule.name, "bad-encoding");
    }
    let two_marks = read("\u{feff}\u{feff}<c/>".into());
    assert_eq!(found(&two_marks.findings), ["malformed-xml f:1:1"]);
}

#[test]
fn a_setting_that_hadoop_loses_is_a_warning() {
    for (marked, kept) in [
        ("^<Property><Name>a</Name><Value>1</Value></Property>", ""),
        ("^<proprety name='a' value='1'/>", ""),
        ("<property><name>a</name>^<vaule>1</vaule></property>", ""),
        ("<property>^<key>a</key><value>1</value></property>", ""),
        ("<property><value>^1</value></property>", ""),
        ("<property name='a' value='1'>^<Final>true</Final></property>", "a=1"),
        ("<property><name>^b</name><name>a</name><value>1</value></property>", "a=1"),
        (&format!("<property><name>^b</name><value>2</value>{A}</property>"), "a=1"),
        (&format!("^<fallback/>{A}"), ""),
    ] {
        let document = with_parts(&marked.replace('^', ""), &[]);
        let expected = format!("lost-setting f:1:{}", marked.find('^').unwrap() + "<c>".len() + 1);
        assert_eq!(found(&document.findings), [expected], "{marked}");
        assert_eq!(document.properties.len(), usize::from(!kept.is_empty()), "{marked}");
        assert_eq!(settings(&ConfSet::new(document)), kept, "{marked}");
    }
}

#[test]
fn a_fallback_counts_only_for_a_file_that_is_not_read() {
    for (href, expected, assumptions) in [("part", "a=1", 0), ("none", "b=2", 0), ("/elsewhere", "b=2", 1)] {
        let include = format!("<include href='{href}'><fallback>{}</fallback></include>", property("b", "2"));
        let document = with_parts(&include, &[("part", A)]);
        assert_eq!((found(&document.findings).len(), document.findings.assumptions.len()), (0, assumptions));
        assert_eq!(settings(&ConfSet::new(document)), expected);
    }
}

#[test]
fn a_missing_broken_or_circular_include_is_an_error() {
    let parts = [("broken", "&"), ("ping", "<include href='pong'/>"), ("pong", "<include href='ping'/>")];
    let fault = |text| found(&with_parts(text, &parts).findings);
    assert_eq!(fault("<include href='none'/>"), ["bad-include f:1:19"]);
    assert_eq!(fault("<include href='broken'><fallback/></include>"), ["malformed-xml broken:1:4"]);
    assert_eq!(fault("<include href='ping'/>"), ["bad-include pong:1:19"]);
    let no_dtd = Document::from_xml("f", b"<!DOCTYPE c SYSTEM 'none'><c/>", &Folder(Vec::new()));
    assert_eq!(found(&no_dtd.findings), ["bad-include f:1:21"]);
}

#[test]
fn what_lies_outside_the_conf_directory_is_assumed() {
    for text in [
        "<c><include href='/x'/></c>",
        "<!DOCTYPE c SYSTEM '/x'><c/>",
        "<!DOCTYPE c [<!ENTITY e SYSTEM '/x'>]><c>&e;</c>",
    ] {
        let findings = document(text).findings;
        assert_eq!(
            (findings.diagnostics[0].rule.name, &*findings.assumptions[0].key),
            ("unread-include", "/x")
        );
    }
}

#[test]
fn depth_and_blow_up_are_bounded() {
    let laughs: String = (1..30).map(|n| format!("<!ENTITY e{n} '&e{0};&e{0};'>", n - 1)).collect();
    let laughs = |body| document(&format!("<!DOCTYPE c [<!ENTITY e0 'ha'>{laughs}]>{body}"));
    let many = |href| format!("<include href='{href}'/>").repeat(40);
    for document in [
        laughs("<c>&e29;</c>"),
        laughs("<c a='&e29;'/>"),
        document(&"<a>".repeat(1001)),
        with_parts(&many("wide"), &[("wide", &many("leaf")), ("leaf", A)]),
    ] {
        assert_eq!(document.findings.diagnostics[0].rule.name, "over-limit");
    }
}
