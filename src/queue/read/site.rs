//! The site's resource types and container sizes.

use super::{Reader, also, quoted};
use crate::conf::{Conf, ConfSet, Setting, View, java};
use crate::diagnostic::{Assumption, Diagnostic, Origin};
use crate::queue::capacity::units;
use crate::queue::rules::{ALLOCATION_RANGE, BAD_RESOURCE_TYPE, LATE_RESOURCE_TYPE};
use crate::queue::{MAX_RESOURCE_TYPES, Sourced};
use crate::resource::{Calculator, GPU, MEMORY, ResourceTypes, Resources, VCORES};

/// The key that lists the resource types.
pub const TYPES: &str = "yarn.resource-types";

/// The older keys for memory and vcores, by suffix, with the default minimum and maximum.
pub const SIZES: [(&str, i64, i64); 2] = [("mb", 1024, 8192), ("vcores", 1, 4)];

/// One resource type as a set of files defines it.
#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub units: String,
    pub minimum: i64,
    pub maximum: Sourced<i64>,
}

/// The settings from which the ResourceManager registers its resource types, once. Only here does
/// `resource-types.xml` win over `yarn-site.xml`.
pub fn registry(files: &ConfSet) -> Conf {
    let mut files = files.clone();
    files.sites.extend(files.resource_types.clone());
    files.view(View::Site)
}

impl<'a> Reader<'a> {
    /// Memory, vcores, and the types that `conf` lists.
    pub(super) fn definitions(&mut self, conf: &'a Conf) -> Vec<Definition> {
        let mut definitions = Vec::new();
        for (name, (suffix, minimum, maximum)) in [MEMORY, VCORES].into_iter().zip(SIZES) {
            let mut size = |bound: &str, default| {
                let newer = self.site_long(conf, &format!("{TYPES}.{name}.{bound}-allocation"));
                (newer.filter(|size| size.value != -1))
                    .or_else(|| self.site_long(conf, &format!("yarn.scheduler.{bound}-allocation-{suffix}")))
                    .unwrap_or(Sourced::default_of(default))
            };
            let (minimum, maximum) = (size("minimum", minimum).value, size("maximum", maximum));
            definitions.push(Definition { name: name.to_owned(), units: String::new(), minimum, maximum });
        }
        let Some(list) = self.site_setting(conf, TYPES) else { return definitions };
        for name in trimmed_list(&list) {
            if definitions.len() == MAX_RESOURCE_TYPES {
                self.too_large(
                    &list.origin(),
                    format!("there are more than {MAX_RESOURCE_TYPES} resource types"),
                );
                break;
            }
            match objection(name, &definitions) {
                Some((message, help)) => self.error(&BAD_RESOURCE_TYPE, &list.origin(), message, help),
                None => definitions.push(self.definition(conf, name)),
            }
        }
        definitions
    }

    /// The largest container as the scheduler's own view of the files has it, by registered type. Queues
    /// are held to this one. A registered type that this view does not list gets 0.
    pub(super) fn largest_container(&mut self, types: &ResourceTypes) -> Vec<Sourced<i64>> {
        let origin = self.conf.property(TYPES).map(|list| list.origin());
        let mut largest = vec![Sourced { value: 0, origin: origin.clone() }; types.names().len()];
        for Definition { name, maximum, .. } in self.definitions(self.conf) {
            match (types.index(&name), &origin) {
                (Some(index), _) => largest[index] = maximum,
                (None, Some(origin)) => self.late_type(&name, origin),
                (None, None) => {}
            }
        }
        largest
    }

    /// The scheduler tests only the older keys, whatever `yarn.resource-types.*` says.
    pub(super) fn allocation_ranges(&mut self, site_is_known: bool) {
        for (suffix, minimum, maximum) in SIZES {
            let keys =
                ["minimum", "maximum"].map(|bound| format!("yarn.scheduler.{bound}-allocation-{suffix}"));
            let mut size = |key: &str, default: i64| match self.conf.get(key, &mut self.findings) {
                Some(setting) => {
                    self.typed(&setting, |setting, findings| setting.int(findings).map(i64::from))
                }
                None => Some(Sourced::default_of(default)),
            };
            let (Some(least), Some(most)) = (size(&keys[0], minimum), size(&keys[1], maximum)) else {
                continue;
            };
            let Some(origin) = least.origin.as_ref().or(most.origin.as_ref()) else { continue };
            if least.value <= 0 {
                let message = format!("{} is {}, and must be above 0", keys[0], least.value);
                self.error(&ALLOCATION_RANGE, origin, message, format!("set it to {minimum}, the default"));
            } else if least.value > most.value && !site_is_known && most.origin.is_none() {
                self.needs_site(&keys[1], format!("at least {}", least.value), origin, true);
            } else if least.value > most.value {
                let message = format!("{} is {}, above the maximum of {}", keys[0], least.value, most.value);
                let help = format!("lower it, or raise {} to at least {}", keys[1], least.value);
                let other = most.origin.as_ref().filter(|_| least.origin.is_some());
                self.refuse(
                    origin,
                    also(Diagnostic::new(&ALLOCATION_RANGE, message).help(help), other, "the maximum"),
                );
            }
        }
    }

    /// The newer key can set a minimum of 0, which the memory-only calculator then divides by.
    pub(super) fn zero_step(
        &mut self,
        registry: &Conf,
        memory: &Definition,
        calculator: &Sourced<Calculator>,
    ) {
        let divides = calculator.value == Calculator::Memory && self.version.sizes_queues_at_start();
        let setting = registry.property("yarn.resource-types.memory-mb.minimum-allocation");
        if let Some(setting) = setting.filter(|_| divides && memory.minimum == 0) {
            let message = "the minimum allocation of memory is 0, and must be above 0".to_owned();
            self.error(&ALLOCATION_RANGE, &setting.origin(), message, "set it to 1024, the default");
        }
    }

    /// A setting outside the scheduler's prefix, if its text can be known here.
    pub(super) fn site_setting(&mut self, conf: &'a Conf, key: &str) -> Option<Setting<'a>> {
        let mut found = crate::diagnostic::Findings::default();
        let setting = conf.get(key, &mut found)?;
        // The same property is read in several views.
        std::mem::take(&mut found.diagnostics)
            .into_iter()
            .for_each(|found| self.refuse(&setting.origin(), found));
        self.findings.extend(found);
        Some(setting).filter(|setting| setting.known)
    }

    pub(super) fn site_long(&mut self, conf: &'a Conf, key: &str) -> Option<Sourced<i64>> {
        let setting = self.site_setting(conf, key)?;
        self.typed(&setting, Setting::long)
    }

    fn definition(&mut self, conf: &'a Conf, name: &str) -> Definition {
        let key = |suffix: &str| format!("{TYPES}.{name}.{suffix}");
        let mut definition = Definition::open(name);
        if let Some(setting) = self.site_setting(conf, &key("units")) {
            let (origin, unit) = (setting.origin(), quoted(&setting.text));
            if matches!(name, GPU | "yarn.io/fpga") && !unit.is_empty() {
                self.error(
                    &BAD_RESOURCE_TYPE,
                    &origin,
                    format!("{name} cannot have a unit"),
                    "remove this key",
                );
            } else if units::is_known(&setting.text) {
                definition.units = unit;
            } else if !std::ptr::eq(conf, self.conf) {
                // Only registering a type tests its unit.
                let help = "write one of p, n, u, m, k, M, G, T, P, Ki, Mi, Gi, Ti, Pi, with no white space";
                self.error(&BAD_RESOURCE_TYPE, &origin, format!("`{unit}` is not a unit"), help);
            }
        }
        if let Some(kind) = self.site_setting(conf, &key("type")).filter(|kind| kind.text != "COUNTABLE") {
            let message = format!("`{}` is not a kind of resource", quoted(&kind.text));
            self.error(
                &BAD_RESOURCE_TYPE,
                &kind.origin(),
                message,
                "remove this key: COUNTABLE is the only kind",
            );
        }
        if self.site_setting(conf, &key("tags")).is_some_and(|tags| tags.text.contains("system:csi-volume")) {
            let needs = "no bearing on the answer: yarnfit counts this volume type like any other resource";
            self.findings.assume(Assumption::new(key("tags"), needs));
        }
        definition.minimum = self.site_long(conf, &key("minimum-allocation")).map_or(0, |size| size.value);
        definition.maximum = self.site_long(conf, &key("maximum-allocation")).unwrap_or(definition.maximum);
        definition
    }

    fn late_type(&mut self, name: &str, origin: &Origin) {
        let (message, help) = match self.running {
            Some(_) => (
                format!("{name} was not a resource type when the ResourceManager started"),
                "types are fixed at start: list it in resource-types.xml and restart",
            ),
            None => (
                format!(
                    "{name} is listed here, but the ResourceManager takes its resource types from elsewhere"
                ),
                "list the types once, in resource-types.xml",
            ),
        };
        self.error(&LATE_RESOURCE_TYPE, origin, message, help);
    }
}

impl Definition {
    /// A type with no unit and no bounds.
    pub fn open(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            units: String::new(),
            minimum: 0,
            maximum: Sourced::default_of(i64::MAX),
        }
    }
}

/// One amount of each definition.
pub fn each(definitions: &[Definition], amount: impl Fn(&Definition) -> i64) -> Resources {
    definitions.iter().map(amount).collect()
}

/// Hadoop's `getTrimmedStrings` splits on commas and line breaks, and drops only the empty names at its end.
pub fn trimmed_list<'s>(list: &'s Setting) -> Vec<&'s str> {
    let pieces = list.trimmed().split(',').flat_map(|piece| {
        let lines = java::trim(piece).split('\n').map(java::trim);
        lines.filter(move |line| !line.is_empty() || java::trim(piece).is_empty())
    });
    let mut names: Vec<&str> = pieces.collect();
    names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
    names
}

/// Why `name` cannot follow `defined`, and what to do.
fn objection(name: &str, defined: &[Definition]) -> Option<(String, &'static str)> {
    if matches!(name, "memory" | MEMORY | VCORES) {
        Some((
            format!("{name} is built in, and cannot be listed as a resource type"),
            "remove it from the list",
        ))
    } else if defined.iter().any(|definition| definition.name == name) {
        Some((format!("{name} is listed twice"), "remove one of the two"))
    } else if !is_type_name(name) {
        let help = "start with a letter and go on with letters, digits, `.`, `_` and `-`; a domain and `/` may come first";
        Some((format!("`{}` is not a valid name for a resource type", quoted(name)), help))
    } else {
        None
    }
}

/// Whether `name` is `[domain/]word`.
pub fn is_type_name(name: &str) -> bool {
    let is_domain_part = |part: &str| {
        !part.is_empty()
            && part.trim_matches('-') == part
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let (domain, word) = name.split_once('/').map_or((None, name), |(domain, word)| (Some(domain), word));
    domain.is_none_or(|domain| domain.split('.').all(is_domain_part))
        && word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}
