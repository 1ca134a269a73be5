//! The largest container that a queue allows.

use super::keys::Node;
use super::site::{SIZES, TYPES};
use super::{Reader, also, quoted};
use crate::conf::{Setting, java};
use crate::diagnostic::{Diagnostic, Origin, closest};
use crate::queue::capacity::units;
use crate::queue::rules::{ALLOCATION_ABOVE_CLUSTER, BAD_ALLOCATION};
use crate::queue::{Global, Queue, QueueId, Scheduler, Sourced};
use crate::resource::{Amounts, GPU, MEMORY, Resources, VCORES, short_name};

const OLDER_KEYS: [&str; 2] = ["maximum-allocation-mb", "maximum-allocation-vcores"];

impl Scheduler {
    /// The setting that gives `queue`'s maximum allocation of one resource: its own, an ancestor's or the site's.
    pub fn allocation_origin(&self, queue: QueueId, resource: usize) -> Option<&Origin> {
        let own = self.lineage(queue).find_map(|id| self[id].allocation_origins[resource.min(2)].as_ref());
        own.or(self.global.basis.largest.get(resource)?.origin.as_ref())
    }
}

impl Reader<'_> {
    /// Sets the queue's maximum allocation, which starts as its parent's.
    pub(super) fn maximum_allocation(&mut self, queue: &mut Queue, scope: &[Node], global: &Global) {
        if let Some(setting) =
            self.get(scope, "maximum-allocation").filter(|setting| !setting.text.is_empty())
        {
            let Some(sizes) = setting.known.then(|| self.sizes(&setting, global)).flatten() else { return };
            for (resource, &size) in sizes.iter().enumerate() {
                self.allow(queue, resource, size, &setting.origin(), global);
            }
            return;
        }
        for (resource, name) in OLDER_KEYS.into_iter().enumerate().rev() {
            let size = self.number(scope, name, Setting::int).filter(|size| size.value != -1);
            if let Some(Sourced { value, origin: Some(origin) }) = size {
                self.allow(queue, resource, value.into(), &origin, global);
            }
        }
    }

    /// A resource that the setting leaves out gets 0.
    fn sizes(&mut self, setting: &Setting, global: &Global) -> Option<Resources> {
        let mut sizes = global.types.zero();
        let (message, help) = match parse_sizes(&setting.text) {
            Err(item) => (
                format!("`{}` is not a resource with a whole amount", quoted(item)),
                "write it as memory=8G,vcores=4: no brackets, no blank beside `=`, and no unit but M and G"
                    .to_owned(),
            ),
            Ok(items) => {
                let mut set =
                    |&(name, size): &(&str, i64)| global.types.index(name).map(|index| sizes[index] = size);
                let Some((name, _)) = items.iter().find(|item| set(item).is_none()) else {
                    return Some(sizes);
                };
                let known = global.types.names().iter().map(String::as_str).chain(["memory"]);
                let help = match closest(name, known) {
                    Some(meant) => format!("write `{meant}`"),
                    None => "remove it, or register it in yarn.resource-types and restart".to_owned(),
                };
                (format!("`{}` is not a registered resource type", quoted(name)), help)
            }
        };
        self.error(&BAD_ALLOCATION, &setting.origin(), message, help);
        None
    }

    fn allow(&mut self, queue: &mut Queue, resource: usize, size: i64, origin: &Origin, global: &Global) {
        queue.maximum_allocation.value[resource] = size;
        queue.maximum_allocation.origin = Some(origin.clone());
        queue.allocation_origins[resource.min(2)] = Some(origin.clone());
        let (largest, name) = (&global.basis.largest[resource], &global.types.names()[resource]);
        if size <= largest.value {
            return;
        }
        let key = largest.origin.as_ref().map_or_else(|| site_key(resource), |origin| origin.key.to_string());
        let [size, most] = [size, largest.value].map(|size| in_words(name, size));
        let message = format!("{} allows containers of {size}, and the cluster only {most}", queue.path);
        let diagnostic = Diagnostic::new(&ALLOCATION_ABOVE_CLUSTER, message)
            .help(format!("lower it to {most}, or raise {key}"));
        self.refuse(origin, also(diagnostic, largest.origin.as_ref(), "the cluster's maximum"));
    }
}

/// The site's key that decides the largest container where no other is set.
pub fn site_key(resource: usize) -> String {
    SIZES
        .get(resource)
        .map_or(TYPES.to_owned(), |(suffix, ..)| format!("yarn.scheduler.maximum-allocation-{suffix}"))
}

/// `8 GiB`, `no gpus`, `unlimited gpus`.
pub fn in_words(name: &str, size: i64) -> String {
    match size {
        ..=0 => format!("no {}", short_name(name)),
        i64::MAX => format!("unlimited {}", short_name(name)),
        _ => Amounts::default().with(name, size).to_string(),
    }
}

/// The items of a `maximum-allocation`, by YARN's names, or the first that Hadoop throws on.
pub fn parse_sizes(text: &str) -> Result<Vec<(&str, i64)>, &str> {
    java::split(java::trim(text), ',')
        .into_iter()
        .map(java::trim)
        .map(|item| parse_size(item).ok_or(item))
        .collect()
}

fn parse_size(item: &str) -> Option<(&str, i64)> {
    let (name, value) = item.split_once('=').filter(|(name, _)| !name.is_empty())?;
    let (digits, unit) = value.split_at(value.find(|c: char| !c.is_ascii_digit()).unwrap_or(value.len()));
    let unit = match unit.strip_prefix(|c: char| c.is_ascii_whitespace()).unwrap_or(unit) {
        "" => "",
        "M" | "m" => "Mi",
        "G" | "g" => "Gi",
        _ => return None,
    };
    let number = digits.parse().ok()?;
    Some(match name {
        MEMORY if unit.is_empty() => (MEMORY, number),
        // So a bare number after `memory` is bytes.
        MEMORY | "memory" => (MEMORY, units::convert(number, unit, "Mi")?),
        VCORES => (VCORES, i64::from(number as i32)),
        "gpu" => (GPU, number),
        "fpga" => ("yarn.io/fpga", number),
        other => (other, number),
    })
}
