//! `--nodes count=4,memory=64g,vcores=16,gpus=4,label=gpu`.

use super::check;
use crate::cluster::{BAD_CLUSTER, NODE_RESOURCE, Node};
use crate::diagnostic::{Diagnostic, Findings, Span, closest};
use crate::job::size;
use crate::resource::{Amounts, GPU, MEMORY, VCORES};

const KEYS: [&str; 7] = ["count", "memory", "vcores", "gpus", "label", "exclusive", "name"];
const EXAMPLE: &str = "write --nodes count=4,memory=64g,vcores=16";
/// A smaller size with no unit was surely meant in GB.
const SMALLEST_BARE_MB: u32 = 512;

/// The nodes that some `--nodes` flags describe. With an error in `findings`, they are not all there.
pub fn nodes_from_flags(flags: &[String], findings: &mut Findings) -> Vec<Node> {
    let spans: Vec<Span> = flags.iter().map(|flag| Span::detached("--nodes", flag)).collect();
    let nodes: Vec<Node> = spans.iter().map(|flag| node(flag, findings)).collect();
    for fault in check::node_faults(&nodes) {
        findings.report(fault.diagnostic.at(&spans[fault.index]));
    }
    nodes
}

fn node(flag: &Span, findings: &mut Findings) -> Node {
    let mut node = Node::new(1, Amounts::default());
    let (mut seen, mut start) = (Vec::new(), 0);
    for item in flag.text().split(',') {
        let span = flag.source().span(start..start + item.len());
        start += item.len() + 1;
        let outcome = match item.split_once('=').map(|(key, value)| (yarn_name(key.trim()), value.trim())) {
            None if item.trim().is_empty() => Ok(()),
            None | Some(("", _)) => Err(bad(format!("`{}` is not KEY=VALUE", item.trim()), EXAMPLE)),
            Some((key, _)) if seen.contains(&key) => {
                Err(bad(format!("{key} is given twice"), "repeat --nodes for another kind of node"))
            }
            Some((key, value)) => {
                seen.push(key);
                set(&mut node, key, value, &span, findings)
            }
        };
        if let Err(fault) = outcome {
            findings.report(fault.at(&span));
        }
    }
    let missing = [("memory", MEMORY), (VCORES, VCORES)].into_iter().find(|(_, name)| !seen.contains(name));
    if let Some((key, _)) = missing.filter(|_| !findings.has_errors()) {
        findings.report(bad(format!("these nodes have no {key}"), EXAMPLE).at(flag));
    }
    node
}

fn yarn_name(key: &str) -> &str {
    match KEYS.into_iter().find(|known| known.eq_ignore_ascii_case(key)).unwrap_or(key) {
        "memory" => MEMORY,
        "gpus" => GPU,
        other => other,
    }
}

fn set(
    node: &mut Node,
    key: &str,
    value: &str,
    span: &Span,
    findings: &mut Findings,
) -> Result<(), Box<Diagnostic>> {
    let meant =
        closest(key, KEYS).filter(|&meant| meant != key).map(|meant| format!("did you mean {meant}?"));
    let not =
        |what| bad(format!("{key} is `{value}`, which is not {what}"), meant.as_deref().unwrap_or(EXAMPLE));
    match key {
        "name" => node.name = Some(value.to_owned()),
        "label" => value.clone_into(&mut node.label),
        "exclusive" => node.exclusive = value.to_lowercase().parse().map_err(|_| not("true or false"))?,
        "count" => node.count = value.parse().map_err(|_| not("a number of nodes"))?,
        MEMORY => node.resources.set(key, memory(value)?),
        _ => {
            node.resources.set(key, value.parse().map_err(|_| not("a whole number"))?);
            if let Some(help) = meant {
                let message = format!("{key} is taken as the name of a resource");
                findings.report(Diagnostic::new(&NODE_RESOURCE, message).at(span).help(help));
            }
        }
    }
    Ok(())
}

fn memory(value: &str) -> Result<i64, Box<Diagnostic>> {
    match value.parse() {
        Ok(mb @ 1..SMALLEST_BARE_MB) => Err(bad(
            format!("a bare memory size is in MB, and {mb} MB is very little for a node"),
            &format!("did you mean {mb}g? If not, write {mb}m"),
        )),
        _ => size::parse_memory(value).map_err(|cause| bad(cause, EXAMPLE)),
    }
}

fn bad(message: String, help: &str) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(&BAD_CLUSTER, message).help(help))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(flags: &[&str]) -> (Vec<Node>, Vec<String>) {
        let mut findings = Findings::default();
        let nodes =
            nodes_from_flags(&flags.iter().map(|&flag| flag.into()).collect::<Vec<_>>(), &mut findings);
        (nodes, findings.diagnostics.iter().map(|d| format!("{}: {}", d.severity, d.message)).collect())
    }

    #[test]
    fn a_flag_is_read_as_people_type_it() {
        let (nodes, said) =
            read(&["count=4, Memory=64 GiB, vcores=16,GPUs=4,label=gpu,exclusive=False,fpga=1,"]);
        let resources = Amounts::new(65536, 16).with(GPU, 4).with("fpga", 1);
        assert_eq!(nodes, [Node { label: "gpu".into(), exclusive: false, ..Node::new(4, resources) }]);
        assert_eq!(said, [""; 0]);
    }

    #[test]
    fn one_mistake_gives_one_message() {
        for (flag, message) in [
            ("memory=8g", "error: these nodes have no vcores"),
            ("memory=8g,vcores", "error: `vcores` is not KEY=VALUE"),
            ("memory=8g,vcores=-1", "error: vcores is -1, and cannot be negative"),
            ("memory=8g,vcores=1,memory-mb=4096", "error: memory-mb is given twice"),
            ("memory=8g,vcores=1,count=100001", "error: the cluster passes the limit of 100000 nodes here"),
            ("memory=8g,vcores=1,gpu=2", "warning: gpu is taken as the name of a resource"),
        ] {
            assert_eq!(read(&[flag]).1, [message]);
        }
    }
}
