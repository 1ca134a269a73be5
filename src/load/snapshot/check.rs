//! What no real cluster can be like.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::value::RawValue;

use super::{MAX_NODE_AMOUNT, MAX_NODES, Snapshot};
use crate::cluster::{BAD_CLUSTER, Node};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::resource::{Amounts, MEMORY};

/// Each fault is located by reading the file again, so only the first few are reported.
const MAX_FAULTS: usize = 5;

/// Something wrong with one item of a list.
pub(super) struct Fault<'a> {
    pub index: usize,
    /// The field, and the resource in it if it holds amounts.
    pub fields: Vec<&'a str>,
    pub diagnostic: Diagnostic,
}

impl<'a> Fault<'a> {
    fn new(index: usize, fields: &[&'a str], message: String, help: &str) -> Self {
        Self { index, fields: fields.to_vec(), diagnostic: Diagnostic::new(&BAD_CLUSTER, message).help(help) }
    }
}

/// What is wrong with a snapshot, with places in its text.
pub(super) fn faults(snapshot: &Snapshot, source: &Arc<Source>) -> Vec<Diagnostic> {
    let offered: BTreeSet<&str> =
        snapshot.nodes.iter().flat_map(|node| node.resources.iter()).map(|(name, _)| name).collect();
    let nodes = snapshot
        .nodes
        .iter()
        .enumerate()
        .filter_map(|(index, node)| not_offered(index, &node.used, &offered));
    let usage = snapshot.usage.iter().flatten().enumerate().filter_map(|(index, row)| {
        let amounts = [("used", &row.used), ("am_used", &row.am_used)];
        bad_amount(index, amounts, MAX_NODE_AMOUNT * MAX_NODES as i64)
            .or_else(|| not_offered(index, &row.used, &offered))
            .or_else(|| {
                let (name, _) = row.am_used.iter().find(|&(name, amount)| amount > row.used.get(name))?;
                let message = format!("am_used has more {name} than used");
                Some(Fault::new(
                    index,
                    &["am_used", name],
                    message,
                    "used includes am_used: add it there too",
                ))
            })
    });
    let limits = snapshot.limits.iter().enumerate();
    let limits =
        limits.filter_map(|(index, row)| bad_amount(index, [("min", &row.min), ("max", &row.max)], i64::MAX));
    let place = |(list, fault): (&str, Fault)| {
        fault.diagnostic.at(&locate(source, &[&[list, &fault.index.to_string()], &*fault.fields].concat()))
    };
    node_faults(&snapshot.nodes)
        .chain(nodes)
        .map(|fault| ("nodes", fault))
        .chain(usage.map(|fault| ("usage", fault)))
        .chain(limits.map(|fault| ("limits", fault)))
        .take(MAX_FAULTS)
        .map(place)
        .collect()
}

/// At most one fault for each node.
pub(super) fn node_faults(nodes: &[Node]) -> impl Iterator<Item = Fault<'_>> {
    let mut total = 0;
    let mut exclusive = BTreeMap::new();
    nodes.iter().enumerate().filter_map(move |(index, node)| {
        let before = total;
        total += u64::from(node.count);
        if before <= MAX_NODES && total > MAX_NODES {
            let message = format!("the cluster passes the limit of {MAX_NODES} nodes here");
            return Some(Fault::new(index, &["count"], message, "check the counts"));
        }
        if *exclusive.entry(&node.label).or_insert(node.exclusive) != node.exclusive && !node.label.is_empty()
        {
            let message = format!("the label {} is exclusive on some nodes and not on others", node.label);
            return Some(Fault::new(index, &["exclusive"], message, "give all its nodes the same value"));
        }
        bad_amount(index, [("resources", &node.resources), ("used", &node.used)], MAX_NODE_AMOUNT)
    })
}

/// Usage under a name that no node has would count against nothing, and the cluster would look freer than it is.
fn not_offered<'a>(index: usize, used: &'a Amounts, offered: &BTreeSet<&str>) -> Option<Fault<'a>> {
    let (name, _) = used.iter().find(|&(name, amount)| amount > 0 && !offered.contains(name))?;
    let help = format!(
        "use the names of the nodes' resources: {}",
        offered.iter().copied().collect::<Vec<_>>().join(", ")
    );
    let is_slip = name != "memory" && !offered.is_empty();
    is_slip.then(|| Fault::new(index, &["used", name], format!("{name} is used, but no node has any"), &help))
}

fn bad_amount<'a>(index: usize, fields: [(&'a str, &'a Amounts); 2], limit: i64) -> Option<Fault<'a>> {
    let mut all =
        fields.into_iter().flat_map(|(field, amounts)| amounts.iter().map(move |entry| (field, entry)));
    all.find_map(|(field, (name, amount))| {
        let (message, help) = match amount {
            _ if name == "memory" => (format!("memory is called {MEMORY}"), "rename it, and give it in MB"),
            ..0 => (format!("{name} is {amount}, and cannot be negative"), "give 0 or more"),
            _ if amount > limit => {
                (format!("{name} is {amount}, above the limit of {limit}"), "check the unit")
            }
            _ => return None,
        };
        Some(Fault::new(index, &[field, name], message, help))
    })
}

/// The value at a path of keys and indices in a JSON text, or the innermost one on the way that exists.
pub(super) fn locate(source: &Arc<Source>, path: &[&str]) -> Span {
    fn child<'a>(text: &'a str, step: &str) -> Option<&'a RawValue> {
        if text.starts_with('[') {
            serde_json::from_str::<Vec<&RawValue>>(text).ok()?.get(step.parse::<usize>().ok()?).copied()
        } else {
            serde_json::from_str::<BTreeMap<String, &RawValue>>(text).ok()?.remove(step)
        }
    }
    let found = path.iter().fold(source.text(), |text, step| child(text, step).map_or(text, RawValue::get));
    let start = found.as_ptr().addr() - source.text().as_ptr().addr();
    source.span(start..start + found.len())
}
