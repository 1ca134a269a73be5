//! Which values a scheduler file may not draw on.
//!
//! A scheduler file is often someone else's pull request, and the site files beside it hold passwords.
//! Messages quote values, so whatever `${...}` may reach can end up in a public log.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Conf, ConfSet, Property, View, java};

/// The start of the keys that never hold a secret, whatever their queues are called.
pub(crate) const HARMLESS: &str = "yarn.scheduler.";

/// Whether a key, or other text, has a word that goes with secrets.
pub(crate) fn hints_at_secret(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    ["env", "passw", "secret", "token", "credential", "auth", "key"].iter().any(|word| text.contains(word))
}

/// The keys whose values in `conf` must stay out of other values.
pub(super) fn withheld(files: &ConfSet, conf: &Conf) -> FxHashSet<Arc<str>> {
    let sites = files.layers(View::Client).into_iter().flat_map(|site| &site.properties);
    let mut keys: FxHashSet<_> = sites.filter(|it| !is_public(it)).map(|it| it.key.clone()).collect();
    for property in files.scheduler.properties.iter().filter(|it| !it.key.starts_with(HARMLESS)) {
        // It can include any file of the conf directory, so only its own text is sure to be its author's.
        let is_own = Arc::ptr_eq(property.key_span.source(), &files.scheduler.source);
        if is_own && conf.property(&property.key).is_some_and(|winner| Arc::ptr_eq(winner, property)) {
            keys.remove(&property.key);
        } else if !is_own && hints_at_secret(&property.key) {
            keys.insert(property.key.clone());
        }
    }
    keys.retain(|key| !conf.overridden.contains(key));
    keys
}

fn is_public(Property { key, value, .. }: &Property) -> bool {
    let value = java::trim(value.as_deref().unwrap_or_default());
    let is_of_yarn = || key.starts_with("yarn.") && !hints_at_secret(value) && !value.contains("://");
    key.starts_with(HARMLESS) || !hints_at_secret(key) && (is_plain(value) || is_of_yarn())
}

/// A number, a truth value or a capacity.
fn is_plain(value: &str) -> bool {
    java::parse_float(value.trim_end_matches(['%', 'w'])).is_some()
        || ["true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word))
        || value.starts_with('[') && value.ends_with(']') && value.contains("memory")
}
