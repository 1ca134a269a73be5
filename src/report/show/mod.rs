//! What each queue really gets: as a table, as JSON, as a picture, and for one queue with its sources.

mod json;
mod sources;
mod svg;
mod table;

use crate::cluster::{Cluster, Usage};
use crate::diagnostic::{Assumption, count, printable};
use crate::queue::{Configured, Kind, Limits, Partition, QueueId, Scheduler};
use crate::resource::{Calculator, Resources};

/// Every queue's figures in every partition.
#[derive(Debug)]
pub struct Overview<'a> {
    scheduler: &'a Scheduler,
    sections: Vec<Section>,
    /// Whether a ResourceManager reported the limits.
    is_reported: bool,
    assumptions: Vec<Assumption>,
}

/// One partition.
#[derive(Debug)]
struct Section {
    label: String,
    /// `None` if no cluster was given.
    nodes: Option<Nodes>,
    /// What a full bar stands for. Where it is 0, bars show shares.
    scale: Resources,
    /// By [`QueueId`].
    rows: Vec<Row>,
}

#[derive(Debug)]
struct Nodes {
    count: u64,
    total: Resources,
    exclusive: bool,
}

/// One queue in one partition. A figure is `None` if it is not known, or does not apply to the queue.
#[derive(Debug, Default)]
struct Row {
    share: f32,
    max_share: f32,
    min: Option<Resources>,
    max: Option<Resources>,
    user: Option<Resources>,
    am: Option<Resources>,
    used: Option<Resources>,
}

/// A queue's place in the drawn tree.
#[derive(Clone, Copy)]
struct Line {
    id: QueueId,
    depth: usize,
    is_last_child: bool,
}

impl<'a> Overview<'a> {
    /// The figures on `cluster`, or with none the shares and absolute values as configured.
    pub fn new(scheduler: &'a Scheduler, cluster: Option<&Cluster>, assumptions: Vec<Assumption>) -> Self {
        let sections = match cluster {
            Some(cluster) => effective(&scheduler.limits(cluster), cluster.usage.as_deref()),
            None => configured(scheduler),
        };
        let is_reported = cluster.is_some_and(|cluster| !cluster.reported.is_empty());
        Self { scheduler, sections, is_reported, assumptions }
    }

    /// The queues from `top` down that have anything to do with a partition, each before its children.
    fn lines(&self, section: &Section, top: QueueId) -> Vec<Line> {
        let mut is_shown = vec![false; self.scheduler.queues.len()];
        for id in self.scheduler.ids().rev() {
            let (queue, row) = (&self.scheduler[id], &section.rows[id.0]);
            let has_some = [&row.min, &row.used].into_iter().flatten().any(|amounts| !amounts.is_zero());
            is_shown[id.0] |= queue.may_use(&section.label) || has_some;
            if let Some(parent) = queue.parent {
                is_shown[parent.0] |= is_shown[id.0];
            }
        }
        let (mut lines, mut next) = (Vec::new(), vec![Line { id: top, depth: 0, is_last_child: true }]);
        while let Some(line) = next.pop() {
            let children = self.scheduler[line.id].children.iter().rev().filter(|child| is_shown[child.0]);
            next.extend(children.enumerate().map(|(index, &id)| Line {
                id,
                depth: line.depth + 1,
                is_last_child: index == 0,
            }));
            lines.push(line);
        }
        lines
    }

    /// A queue's name in the tree, with what its figures do not tell.
    fn caption(&self, id: QueueId) -> String {
        let queue = &self.scheduler[id];
        let mark = match queue.kind {
            _ if !queue.running.value => " (stopped)",
            Kind::Managed | Kind::Flexible => " (auto)",
            _ => "",
        };
        [&printable(queue.name()), mark].concat()
    }

    /// Whether the scheduler counts more than memory.
    fn counts_all(&self) -> bool {
        self.scheduler.global.calculator.value == Calculator::Dominant
    }

    /// `12 GiB, 6 vcores`, as far as the scheduler counts it.
    fn describe(&self, resources: &Resources) -> String {
        let global = &self.scheduler.global;
        global
            .types
            .amounts(&global.calculator.value.counted(resources).iter().copied().collect())
            .to_string()
    }

    /// `Partition gpu: 4 nodes with 256 GiB, 64 vcores`.
    fn heading(&self, section: &Section) -> String {
        let name = match &*section.label {
            "" => "Default partition".to_owned(),
            label => format!("Partition {}", printable(label)),
        };
        match &section.nodes {
            None => format!("{name}, as configured"),
            Some(Nodes { count: 0, .. }) => format!("{name}: no nodes"),
            Some(nodes) => {
                let shared =
                    if nodes.exclusive || section.label.is_empty() { "" } else { " (not exclusive)" };
                let total = self.scheduler.global.types.amounts(&nodes.total).to_string();
                format!("{name}{shared}: {} with {}", count(nodes.count, "node"), printable(&total))
            }
        }
    }
}

impl Section {
    /// The guarantee, the maximum and the use of a row, as fractions of the partition's amount of `resource`.
    fn fractions(&self, row: &Row, resource: usize) -> [f32; 3] {
        let scale = self.scale[resource];
        [(&row.min, row.share), (&row.max, row.max_share), (&row.used, 0.0)].map(|figure| match figure {
            (Some(amounts), _) if scale > 0 => fraction(amounts[resource] as f32 / scale as f32),
            (_, share) => fraction(share),
        })
    }

    fn has_usage(&self) -> bool {
        self.rows.iter().any(|row| row.used.is_some())
    }
}

fn fraction(share: f32) -> f32 {
    if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
}

/// `12.5%`, to a hundredth.
fn percent(share: f32) -> String {
    match (f64::from(share) * 10_000.0).round() / 100.0 {
        0.0 if share > 0.0 => "<0.01%".to_owned(),
        percent => format!("{percent}%"),
    }
}

fn effective(limits: &Limits<'_>, usage: Option<&[Usage]>) -> Vec<Section> {
    let scheduler = limits.scheduler;
    let section = |(index, partition): (usize, &Partition)| {
        let row = |id| {
            let (queue, effective) = (&scheduler[id], limits.of(id, index));
            let runs_jobs = queue.kind == Kind::Leaf && queue.may_use(&partition.label);
            Row {
                share: effective.share,
                max_share: effective.max_share,
                min: Some(effective.min.clone()),
                max: Some(effective.max.clone()),
                user: runs_jobs.then(|| limits.user_ceiling(id, index)),
                am: runs_jobs.then(|| limits.am_ceiling(id, index)),
                used: usage.map(|_| scheduler.global.types.zero()),
            }
        };
        let nodes =
            Nodes { count: partition.nodes, total: partition.total.clone(), exclusive: partition.exclusive };
        Section {
            label: partition.label.clone(),
            nodes: Some(nodes),
            scale: partition.total.clone(),
            rows: scheduler.ids().map(row).collect(),
        }
    };
    let mut sections: Vec<_> = limits.partitions.iter().enumerate().map(section).collect();
    for usage in usage.unwrap_or_default() {
        // A queue that was created for a job may not be in the tree. Its ancestors still count what it holds.
        let mut paths = std::iter::successors(Some(&*usage.queue), |path| Some(path.rsplit_once('.')?.0));
        let queue = paths.find_map(|path| scheduler.find(path)).unwrap_or(QueueId::ROOT);
        let Some(partition) = limits.partition(&usage.partition) else { continue };
        let held = scheduler.global.types.vector(&usage.used);
        for id in scheduler.lineage(queue) {
            sections[partition].rows[id.0].used.iter_mut().for_each(|used| *used += &held);
        }
    }
    sections
}

fn configured(scheduler: &Scheduler) -> Vec<Section> {
    let row = |queue: Configured| Row {
        share: queue.share,
        max_share: queue.max_share,
        min: queue.min,
        max: queue.max,
        ..Row::default()
    };
    let section = |(label, queues): (String, Vec<_>)| {
        let rows: Vec<Row> = queues.into_iter().map(row).collect();
        // Absolute values can be drawn against their sum, unless there are shares beside them.
        let top = || scheduler[QueueId::ROOT].children.iter().map(|child| &rows[child.0]);
        let mut scale = scheduler.global.types.zero();
        if top().all(|row| row.share == 0.0) {
            top().filter_map(|row| row.min.as_ref()).for_each(|min| scale += min);
        }
        Section { label, nodes: None, scale, rows }
    };
    scheduler.configured().into_iter().map(section).collect()
}
