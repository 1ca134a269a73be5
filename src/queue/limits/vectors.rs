//! Outside legacy queue mode each resource is shared out by itself: first the amounts, then percentages of
//! what is left, then weights.
//!
//! The order of the floating-point operations is Hadoop's, since the results are rounded down.

use std::mem::discriminant;

use super::Division;
use crate::queue::capacity::{Allotment, Portion, units};
use crate::queue::{Effective, Kind, Queue, QueueId};
use crate::resource::Resources;

impl Division<'_> {
    pub(super) fn divide_vectors(&self, parent: QueueId, limits: &mut [Effective]) {
        let (queue, above) = (&self.scheduler[parent], limits[parent.0].clone());
        let with_key = |&id: &QueueId| Some((id, self.scheduler[id].allotment(self.label)?));
        let children: Vec<(QueueId, &Allotment)> = queue.listed.iter().filter_map(with_key).collect();
        for resource in 0..self.nodes.len() {
            self.divide_resource(queue, &above, &children, resource, limits);
        }
        for &(id, _) in &children {
            let Effective { min, max, .. } = limits[id.0].clone();
            limits[id.0] = self.with_shares(min, max, &above, self.nodes);
        }
    }

    fn divide_resource(
        &self,
        parent: &Queue,
        above: &Effective,
        children: &[(QueueId, &Allotment)],
        resource: usize,
        limits: &mut [Effective],
    ) {
        let (nodes, whole, most) =
            (self.nodes[resource] as f64, above.min[resource] as f64, above.max[resource]);
        let mut left = above.min[resource];
        for measure in [Portion::Absolute(0.0), Portion::Percent(0.0), Portion::Weight(0.0)] {
            let turn = children.iter().filter_map(|&(id, allotment)| {
                let portion = allotment.capacity.vector.taken.get(resource)?;
                (discriminant(&portion) == discriminant(&measure)).then_some((id, allotment, portion))
            });
            let numbers = turn.clone().map(|(.., portion)| portion.number());
            let (weights, scale) =
                (numbers.clone().sum::<f64>(), self.scale(parent, above, resource, numbers));
            let (pool, pool_share) = (left as f64, whole / nodes * (left as f64 / whole));
            for (id, allotment, portion) in turn {
                // Where a quotient is 0 / 0, the cast gives 0 here as in Java.
                let mut min = match portion {
                    Portion::Absolute(amount) => (scale * (pool / whole) * amount).floor(),
                    Portion::Percent(percent) => (nodes * (pool_share * percent / 100.0)).floor(),
                    Portion::Weight(weight) if weight / weights == 1.0 => pool,
                    Portion::Weight(weight) => (nodes * (pool_share * (weight / weights)) + 0.5).floor(),
                } as i64;
                let max = match allotment.maximum.vector.taken.get(resource) {
                    Some(Portion::Absolute(amount)) => amount as i64,
                    Some(Portion::Percent(percent)) => {
                        (nodes * (most as f64 / nodes * percent / 100.0)).floor() as i64
                    }
                    _ => 0,
                };
                let max = if max == 0 { most } else { max.min(most) };
                if resource != Resources::MEMORY && limits[id.0].min.memory() == 0 {
                    min = 0;
                }
                min = min.min(max);
                if min > left {
                    min = if parent.kind == Kind::Managed { 0 } else { left };
                }
                left = left.saturating_sub(min);
                (limits[id.0].min[resource], limits[id.0].max[resource]) = (min, max);
            }
        }
    }

    /// What amounts are multiplied by so that together they fit the parent.
    fn scale(
        &self,
        parent: &Queue,
        above: &Effective,
        resource: usize,
        amounts: impl Iterator<Item = f64>,
    ) -> f64 {
        let asked = amounts.fold(0, |sum: i64, amount| (sum as f64 + amount) as i64);
        // Hadoop takes the sum for a count of base units, so a type with a unit of its own is scaled wrongly.
        let in_units = units::convert(asked, "", &self.scheduler.global.basis.definitions[resource].units);
        match in_units {
            _ if parent.kind == Kind::Managed => 1.0,
            None | Some(0) => 0.0,
            Some(sum) => f64::from(asked.min(above.min[resource]) as f32 / sum as f32),
        }
    }
}
