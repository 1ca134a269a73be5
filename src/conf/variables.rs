//! `${...}` in values.

use std::borrow::Cow;
use std::ops::Range;

use super::rules::{OVER_LIMIT, UNKNOWN_VARIABLE, VARIABLE_DEPTH};
use super::{Conf, PREFIX, Property, Setting, excerpt};
use crate::diagnostic::{Assumption, Diagnostic, Findings};

/// Hadoop's own limit on the substitutions in one value.
const MAX_SUBSTITUTIONS: usize = 20;

/// The most that substitution may add to one value, and to all of them together.
const MAX_GROWTH_BYTES: usize = 1 << 20;
const MAX_TOTAL_GROWTH_BYTES: usize = 64 << 20;

/// Keys that values refer to, and that have a default in the files inside Hadoop's jars.
const DEFAULTS: [(&str, &str); 9] = [
    ("hadoop.tmp.dir", "/tmp/hadoop-${user.name}"),
    ("yarn.admin.acl", "*"),
    ("yarn.nodemanager.resource.cpu-vcores", "-1"),
    ("yarn.nodemanager.resource.memory-mb", "-1"),
    ("yarn.resourcemanager.hostname", "0.0.0.0"),
    ("yarn.scheduler.maximum-allocation-mb", "8192"),
    ("yarn.scheduler.maximum-allocation-vcores", "4"),
    ("yarn.scheduler.minimum-allocation-mb", "1024"),
    ("yarn.scheduler.minimum-allocation-vcores", "1"),
];

/// The system properties that the JVM and Hadoop's start scripts set, and that a value might use.
const SYSTEM_PROPERTIES: [&str; 17] = [
    "file.separator",
    "hadoop.home.dir",
    "hadoop.id.str",
    "hadoop.log.dir",
    "hadoop.log.file",
    "hdp.version",
    "java.home",
    "java.io.tmpdir",
    "java.version",
    "os.name",
    "path.separator",
    "user.dir",
    "user.home",
    "user.name",
    "yarn.home.dir",
    "yarn.log.dir",
    "yarn.log.file",
];

/// The value of a property as `Configuration.get` gives it.
pub(super) fn expand<'a>(conf: &Conf, property: &'a Property, findings: &mut Findings) -> Setting<'a> {
    let written = property.value.as_deref().unwrap_or_default();
    let as_written = |known| Setting { property, text: written.into(), known };
    let mut text = Cow::Borrowed(written);
    for _ in 0..MAX_SUBSTITUTIONS {
        let Some(name) = first(&text) else { return Setting { property, text, known: true } };
        let reference = name.start - "${".len()..name.end + "}".len();
        let value = match look_up(conf, &text[name], property, findings) {
            Variable::Is(value) => value,
            // Hadoop leaves it as it is, and every later variable too.
            Variable::Undefined => return Setting { property, text, known: true },
            Variable::Unknown => return as_written(false),
        };
        let allowance = allowance(conf);
        if text.len() + value.len() > written.len() + allowance {
            let message = format!("variables add more than {allowance} bytes to this value");
            findings
                .report(Diagnostic::new(&OVER_LIMIT, message).on(&property.origin()).help("write it out"));
            return as_written(false);
        }
        if value.contains(&text[reference.clone()]) {
            return as_written(true);
        }
        let value = value.to_owned();
        text.to_mut().replace_range(reference, &value);
    }
    let message = format!("Hadoop gives up on this value after {MAX_SUBSTITUTIONS} substitutions");
    let help = "break the cycle of variables, or write some of them out";
    findings.report(Diagnostic::new(&VARIABLE_DEPTH, message).on(&property.origin()).help(help));
    as_written(false)
}

/// How many bytes one value may grow by: an equal part of the total.
fn allowance(conf: &Conf) -> usize {
    *conf.allowance.get_or_init(|| {
        let users = conf.properties().filter(|it| it.value.as_deref().and_then(first).is_some()).count();
        MAX_GROWTH_BYTES.min(MAX_TOTAL_GROWTH_BYTES / users.max(1))
    })
}

/// Where the name of the first innermost variable stands. A name holds no blank and no `$`.
pub(super) fn first(text: &str) -> Option<Range<usize>> {
    memchr::memchr_iter(b'$', text.as_bytes()).find_map(|dollar| {
        let rest = text[dollar..].strip_prefix("${")?;
        let length = rest.find(['}', ' ', '$'])?;
        (length > 0 && rest[length..].starts_with('}')).then_some(dollar + 2..dollar + 2 + length)
    })
}

enum Variable<'a> {
    Is(&'a str),
    Undefined,
    /// Only the ResourceManager's machine knows, or it may be a secret.
    Unknown,
}

fn look_up<'a>(conf: &'a Conf, name: &'a str, user: &Property, findings: &mut Findings) -> Variable<'a> {
    let raw = |key| conf.property(key).and_then(|property| property.value.as_deref());
    let suits = || format!("a value that suits {}", user.key);
    if conf.withheld.contains(name) && raw(name).is_some() {
        let needs = format!("{}; it may be a secret, so it is read only from -D", suits());
        findings.assume(Assumption::new(name, needs));
        return Variable::Unknown;
    }
    if name.starts_with("env.") && name != "env." {
        // `env.X-default` and `env.X:-default`.
        let (variable, default) = name.split_once('-').map_or((name, None), |(a, b)| (a, Some(b)));
        let variable = variable.strip_suffix(':').unwrap_or(variable);
        if let Some(value) = raw(variable).filter(|_| conf.overridden.contains(variable)) {
            return Variable::Is(value);
        }
        let value = default.or_else(|| raw(name));
        let needs = value.map_or_else(suits, |_| "no value on the ResourceManager".into());
        findings.assume(Assumption::new(variable, needs));
        return value.map_or(Variable::Unknown, Variable::Is);
    }
    if SYSTEM_PROPERTIES.contains(&name) && !conf.overridden.contains(name) {
        findings.assume(Assumption::new(name, suits()));
        return Variable::Unknown;
    }
    if let Some(value) = raw(name) {
        return Variable::Is(value);
    }
    let default = DEFAULTS.iter().find(|(key, _)| *key == name);
    match default {
        Some((_, value)) if conf.site_is_known => return Variable::Is(value),
        // Site files that we have not seen are taken to hold no scheduler key.
        None if conf.site_is_known || name.starts_with(PREFIX) => return Variable::Undefined,
        Some(_) => {}
        None => {
            let name = excerpt(name);
            let message = format!("`{name}` is not defined here, so this value is not checked");
            let help = format!("give the site file that defines it with --site, or pass -D {name}=VALUE");
            findings.report(Diagnostic::new(&UNKNOWN_VARIABLE, message).on(&user.origin()).help(help));
        }
    }
    findings.assume(Assumption::new(name, suits()));
    Variable::Unknown
}
