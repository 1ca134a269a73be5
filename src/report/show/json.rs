//! The overview as JSON. Rows are written one at a time: there may be tens of thousands.

use serde::{Serialize, Serializer};

use super::sources::Figure;
use super::{Overview, Section};
use crate::diagnostic::Assumption;
use crate::queue::{Kind, QueueId};
use crate::resource::Resources;
use crate::version::Version;

impl Overview<'_> {
    /// One row for each queue and partition; or those of `only`, with where each figure comes from.
    pub fn json(&self, only: Option<QueueId>) -> impl Serialize {
        let partitions = self.sections.iter().map(|section| PartitionJson {
            partition: &section.label,
            nodes: section.nodes.as_ref().map(|nodes| nodes.count),
            total: section
                .nodes
                .as_ref()
                .map(|nodes| Named(self.scheduler.global.types.names(), &nodes.total)),
        });
        Document {
            hadoop: self.scheduler.version,
            assumptions: &self.assumptions,
            partitions: partitions.collect(),
            queues: Rows(self, only),
        }
    }

    fn row_json<'s>(&'s self, section: &'s Section, id: QueueId, explained: bool) -> RowJson<'s> {
        let (queue, row) = (&self.scheduler[id], &section.rows[id.0]);
        let named = |figure: &'s Option<Resources>| {
            Some(Named(self.scheduler.global.types.names(), figure.as_ref()?))
        };
        RowJson {
            path: &queue.path,
            partition: &section.label,
            leaf: queue.kind == Kind::Leaf,
            running: queue.running.value,
            share: row.share,
            max_share: row.max_share,
            min: named(&row.min),
            max: named(&row.max),
            user_limit: named(&row.user),
            am_limit: named(&row.am),
            used: named(&row.used),
            sources: explained.then(|| self.figures(section, id)),
        }
    }
}

#[derive(Serialize)]
struct Document<'a> {
    hadoop: Version,
    assumptions: &'a [Assumption],
    partitions: Vec<PartitionJson<'a>>,
    queues: Rows<'a>,
}

#[derive(Serialize)]
struct PartitionJson<'a> {
    partition: &'a str,
    nodes: Option<u64>,
    total: Option<Named<'a>>,
}

#[derive(Serialize)]
struct RowJson<'a> {
    path: &'a str,
    partition: &'a str,
    leaf: bool,
    running: bool,
    share: f32,
    max_share: f32,
    min: Option<Named<'a>>,
    max: Option<Named<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    user_limit: Option<Named<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    am_limit: Option<Named<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    used: Option<Named<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sources: Option<Vec<Figure>>,
}

struct Rows<'a>(&'a Overview<'a>, Option<QueueId>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(overview, only) = *self;
        serializer.collect_seq(overview.sections.iter().flat_map(|section| {
            let ids = overview.scheduler.ids().filter(move |&id| only.is_none_or(|only| only == id));
            ids.map(move |id| overview.row_json(section, id, only.is_some()))
        }))
    }
}

/// Amounts with the names of their resources.
struct Named<'a>(&'a [String], &'a Resources);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1.iter()))
    }
}
