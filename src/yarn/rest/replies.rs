//! The parts of a ResourceManager's replies that we read.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::resource::Amounts;

/// `info`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InfoReply {
    pub cluster_info: Info,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Info {
    pub ha_state: String,
    pub resource_manager_version: String,
}

/// `nodes`.
#[derive(Deserialize)]
pub struct NodesReply {
    pub nodes: Option<Nodes>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Nodes {
    pub node: List<Node>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub id: String,
    #[serde(default)]
    pub node_labels: List<String>,
    /// Absent until the scheduler has heard of the node.
    pub used_resource: Option<Resource>,
    pub available_resource: Option<Resource>,
}

/// `get-node-labels`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Labels {
    pub node_label_info: List<Label>,
}

#[derive(Deserialize)]
pub struct Label {
    pub name: String,
    /// A boolean, or its text.
    pub exclusivity: Value,
}

/// `scheduler-overview`, from 3.4. That version writes it with no wrapper and with its numbers as strings.
#[derive(Deserialize)]
pub struct Overview(Value);

impl Overview {
    /// The smallest container.
    pub fn minimum(&self) -> Option<Amounts> {
        let overview = self.0.get("scheduler").unwrap_or(&self.0);
        let types =
            overview["minimumAllocation"]["resourceInformations"]["resourceInformation"].as_array()?;
        let number = |value: &Value| value.as_i64().or_else(|| value.as_str()?.parse().ok());
        types.iter().map(|it| Some((it["name"].as_str()?, number(&it["value"])?))).collect()
    }
}

/// `scheduler-conf`, a template, and `/conf?name=`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Properties {
    pub property: List<Property>,
}

#[derive(Deserialize)]
pub struct Property {
    #[serde(alias = "key")]
    pub name: String,
    #[serde(default)]
    pub value: String,
}

/// `scheduler`.
#[derive(Deserialize)]
pub struct SchedulerReply {
    pub scheduler: SchedulerInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SchedulerInfo {
    pub scheduler_info: Queue,
}

/// Root, a parent or a leaf. An `Option` is a field that some version or kind of queue lacks.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Queue {
    #[serde(rename = "type")]
    pub kind: String,
    pub queue_name: String,
    pub state: Option<String>,
    pub queues: Option<Queues>,
    pub capacities: Capacities,
    pub is_absolute_resource: bool,
    pub maximum_allocation: Option<Resource>,
    pub max_parallel_apps: Option<i32>,
    pub queue_acls: Option<Acls>,
    pub node_labels: List<String>,
    pub default_node_label_expression: Option<String>,
    pub hide_reservation_queues: bool,
    pub reserved_containers: i64,
    pub pending_containers: i64,

    pub creation_method: String,
    pub is_auto_created_leaf_queue: bool,
    pub auto_create_child_queue_enabled: bool,
    pub auto_creation_eligibility: String,
    pub leaf_queue_template: Option<Properties>,
    pub auto_queue_template_properties: Option<Properties>,
    pub auto_queue_parent_template_properties: Option<Properties>,
    pub auto_queue_leaf_template_properties: Option<Properties>,

    pub max_applications: Option<i32>,
    pub num_pending_applications: i64,
    pub user_limit: Option<Float>,
    pub user_limit_factor: Option<Float>,
    #[serde(rename = "configuredMaxAMResourceLimit")]
    pub am_share: Option<Float>,
    #[serde(rename = "AMResourceLimit")]
    pub am_limit: Option<Resource>,
    pub users: Option<Users>,
}

impl Queue {
    pub fn children(&self) -> &[Queue] {
        self.queues.as_ref().map_or(&[], |queues| &queues.queue)
    }

    pub fn partitions(&self) -> &[Partition] {
        &self.capacities.queue_capacities_by_partition
    }

    pub fn partition(&self, label: &str) -> Option<&Partition> {
        self.partitions().iter().find(|partition| partition.partition_name == label)
    }

    pub fn users(&self) -> &[User] {
        self.users.as_ref().map_or(&[], |users| &users.user)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Queues {
    pub queue: List<Queue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Capacities {
    pub queue_capacities_by_partition: List<Partition>,
}

/// A queue's capacities in one partition. The percentages are fractions times 100, in 32 bits.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Partition {
    #[serde(default)]
    pub partition_name: String,
    pub capacity: Float,
    pub max_capacity: Float,
    pub absolute_max_capacity: Float,
    #[serde(rename = "maxAMLimitPercentage")]
    pub am_percent: Float,
    pub weight: Option<Float>,
    pub queue_capacity_vector_info: Option<Vector>,
    pub configured_min_resource: Resource,
    pub configured_max_resource: Resource,
    pub effective_min_resource: Resource,
    pub effective_max_resource: Resource,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Vector {
    pub capacity_vector_entries: List<VectorEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VectorEntry {
    pub resource_name: String,
    /// `50.0%`, `2.0w` or `4096.0`.
    pub resource_value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Acls {
    pub queue_acl: List<Acl>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Acl {
    pub access_type: String,
    pub access_control_list: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Users {
    pub user: List<User>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct User {
    pub username: String,
    pub num_active_applications: i64,
    pub user_weight: Float,
    pub resources: Usages,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usages {
    pub resource_usages_by_partition: List<Usage>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    #[serde(default)]
    pub partition_name: String,
    pub used: Resource,
    pub am_used: Resource,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub memory: i64,
    pub v_cores: i64,
    resource_informations: Option<Informations>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Informations {
    resource_information: List<Information>,
}

#[derive(Deserialize)]
pub struct Information {
    pub name: String,
    #[serde(default)]
    pub units: String,
    pub value: i64,
}

impl Resource {
    /// Every registered type, memory and vcores first.
    pub fn types(&self) -> &[Information] {
        self.resource_informations.as_ref().map_or(&[], |all| &all.resource_information)
    }

    pub fn amounts(&self) -> Amounts {
        let others = self.types().iter().skip(2);
        others.fold(Amounts::new(self.memory, self.v_cores), |amounts, it| amounts.with(&it.name, it.value))
    }
}

/// A number. Hadoop writes `NaN` as a string, which counts as 0 here as it does there.
#[derive(Clone, Copy)]
pub struct Float(pub f32);

impl<'de> Deserialize<'de> for Float {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Read from the digits: by way of 64 bits a float could be rounded twice.
        let text = <&serde_json::value::RawValue>::deserialize(deserializer)?.get();
        let number: f32 = text.trim_matches('"').parse().map_err(de::Error::custom)?;
        Ok(Self(if number.is_nan() { 0.0 } else { number }))
    }
}

/// A list. Hadoop writes some lists of one item as that item alone.
pub struct List<T>(Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for OneOrMany<T> {
            type Value = Vec<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list or one item")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items))
            }

            fn visit_map<A: MapAccess<'de>>(self, item: A) -> Result<Vec<T>, A::Error> {
                T::deserialize(MapAccessDeserializer::new(item)).map(|item| vec![item])
            }
        }

        deserializer.deserialize_any(OneOrMany(PhantomData)).map(Self)
    }
}
