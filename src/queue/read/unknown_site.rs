//! With no `yarn-site.xml`, what the site must have for the scheduler file to work.

use super::Reader;
use super::allocation::parse_sizes;
use super::keys::Node;
use super::site::{Definition, SIZES, TYPES, is_type_name, trimmed_list};
use crate::conf::{Property, Setting, java};
use crate::diagnostic::{Assumption, Diagnostic, Findings, Origin, closest};
use crate::queue::MAX_RESOURCE_TYPES;
use crate::queue::capacity::{self, Capacity};
use crate::queue::rules::NEEDS_SITE;
use crate::resource::{MEMORY, VCORES};

impl<'a> Reader<'a> {
    /// Whether a site setting that no file gives has its default. A malformed site file may have lost it.
    pub(super) fn site_is_known(&self) -> bool {
        let layers = self.files.layers(crate::conf::View::Site);
        self.files.site_is_known() && layers.iter().all(|layer| !layer.findings.has_errors())
    }

    /// Assumes a site setting for the sake of `origin`, and warns if Hadoop's default would not do.
    pub fn needs_site(&mut self, key: &str, needs: String, origin: &Origin, default_fails: bool) {
        if default_fails && !self.files.site_is_known() {
            let message =
                format!("this needs the site's {key} to give {needs}, and Hadoop's default does not");
            let help = "to have that checked, put yarn-site.xml beside this file or name it with --site";
            self.findings.report(Diagnostic::new(&NEEDS_SITE, message).on(origin).help(help));
        }
        self.findings.assume(Assumption::new(key, needs));
    }

    /// Adds the resource types that the scheduler file names, and returns the first place that names one.
    pub(super) fn assume_types(&mut self, definitions: &mut Vec<Definition>) -> Option<Origin> {
        let mut first = None;
        for setting in self.sizing_settings() {
            for name in types_named(&setting) {
                let is_slip = closest(&name, ["memory", MEMORY, VCORES]).is_some() || !is_type_name(&name);
                let is_new = definitions.iter().all(|definition| definition.name != name);
                if is_new && !is_slip && definitions.len() < MAX_RESOURCE_TYPES {
                    definitions.push(Definition::open(&name));
                    self.needs_site(TYPES, name, &setting.origin(), true);
                    first.get_or_insert(setting.origin());
                }
            }
        }
        first
    }

    /// Raises the largest container, where no file gives it, to the largest that a queue allows.
    pub(super) fn assume_sizes(&mut self, definitions: &mut [Definition]) {
        let settings = self.sizing_settings();
        for (definition, (suffix, _, default)) in definitions.iter_mut().zip(SIZES) {
            let key = format!("yarn.scheduler.maximum-allocation-{suffix}");
            let sizes =
                settings.iter().filter_map(|setting| Some((size_in(setting, definition, suffix)?, setting)));
            let largest = sizes.rev().max_by_key(|(size, _)| *size);
            if let (Some((size, setting)), None, None) =
                (largest, &definition.maximum.origin, self.conf.property(&key))
            {
                self.needs_site(&key, format!("at least {size}"), &setting.origin(), size > default);
                definition.maximum.value = definition.maximum.value.max(size);
            }
        }
    }

    /// Whether the file gives a queue a capacity on some label, which needs labels to be on.
    pub(super) fn assume_labels(&mut self, key: &str) -> bool {
        if self.keys.labels.len() == 1 {
            return false;
        }
        let labelled = self
            .keys
            .below(Node::TOP)
            .into_iter()
            .filter(|property| property.key.contains(".accessible-node-labels."));
        let Some(first) = labelled.min_by_key(|property| property.key_span.range().start) else {
            return false;
        };
        self.needs_site(key, "true".to_owned(), &first.origin(), true);
        true
    }

    /// The settings that can name a resource type or a container size, in the order of the file.
    fn sizing_settings(&self) -> Vec<Setting<'a>> {
        let is_sizing = |property: &&Property| match property.key.rsplit('.').next() {
            Some("capacity" | "maximum-capacity") => {
                property.value.as_ref().is_some_and(|value| value.contains(['=', '$']))
            }
            name => name.is_some_and(|name| name.starts_with("maximum-allocation")),
        };
        let mut properties: Vec<&Property> =
            self.keys.below(Node::TOP).into_iter().filter(is_sizing).collect();
        properties.extend(self.conf.property(TYPES).map(|property| &**property));
        properties.sort_by_key(|property| property.key_span.range().start);
        // Whatever is wrong with these values is reported where a queue reads them.
        properties.into_iter().map(|property| self.conf.read(property, &mut Findings::default())).collect()
    }
}

fn types_named(setting: &Setting) -> Vec<String> {
    if &*setting.property.key == TYPES {
        return trimmed_list(setting).into_iter().map(str::to_owned).collect();
    }
    match (capacity::parse(&setting.text), parse_sizes(&setting.text)) {
        (Ok(Capacity::Vector(items)), _) => items.iter().map(|item| item.name.to_owned()).collect(),
        (_, Ok(sizes)) => sizes.into_iter().map(|(name, _)| name.to_owned()).collect(),
        _ => Vec::new(),
    }
}

/// The largest container of one resource that `setting` allows.
fn size_in(setting: &Setting, resource: &Definition, suffix: &str) -> Option<i64> {
    let (_, rest) = setting.property.key.rsplit_once(".maximum-allocation")?;
    if rest.is_empty() {
        let sizes = parse_sizes(&setting.text).ok()?;
        return sizes.into_iter().rfind(|(name, _)| *name == resource.name).map(|(_, size)| size);
    }
    java::parse_long(setting.trimmed()).filter(|&size| size > 0 && rest.strip_prefix('-') == Some(suffix))
}
