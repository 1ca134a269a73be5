//! Legacy queue mode: a queue has one share of all resources, or amounts that scale together.

use super::Division;
use crate::queue::capacity::{Allotment, Nominal};
use crate::queue::read::capacities::ENTITLEMENT_TOLERANCE;
use crate::queue::{Effective, Kind, Queue, QueueId};
use crate::resource::Resources;

/// A child with what it asks for in this partition.
struct Claim<'a> {
    id: QueueId,
    allotment: Option<&'a Allotment>,
    fraction: f32,
    weight: f32,
    amounts: Option<&'a Resources>,
}

impl Division<'_> {
    pub(super) fn divide_shares(&self, parent: QueueId, limits: &mut [Effective]) {
        let (scheduler, above) = (self.scheduler, limits[parent.0].clone());
        let claims = self.claims(&scheduler[parent], &above);
        let weights: f32 = claims.iter().map(|claim| claim.weight).sum();
        let zero = scheduler.global.types.zero();
        let asked =
            claims.iter().filter_map(|claim| claim.amounts).fold(zero.clone(), |sum, amounts| &sum + amounts);
        let has_no_nodes = parent == QueueId::ROOT && self.nodes.is_zero();
        let is_short = !has_no_nodes && self.calculator().compare(self.cluster, &above.min, &asked).is_lt();
        let bound = self.bound(parent, limits).clone();

        for claim in claims {
            limits[claim.id.0] = match claim.allotment {
                // 3.3 gives an absolute child its parent's maximum even on a label that it has no key for.
                None if !scheduler[claim.id].absolute || scheduler.version.has_weights() => continue,
                Some(allotment) if !scheduler[claim.id].absolute => {
                    let weighed = if weights > 1e-6 { claim.weight / weights } else { 0.0 };
                    let nominal = Nominal { share: above.share, max_share: above.max_share };
                    let Nominal { share, max_share } =
                        nominal.times(claim.fraction.max(weighed), allotment.maximum.fraction());
                    // The 32-bit share is why 70% of 10 GPUs is 6.
                    let (min, mut max) =
                        (self.nodes.scaled(share.into()), self.nodes.scaled(max_share.into()));
                    max[Resources::VCORES] = max[Resources::VCORES].min(i32::MAX.into());
                    Effective { min, max, share, max_share }
                }
                allotment => {
                    let amounts = claim.amounts.unwrap_or(&zero);
                    let min = if is_short { scaled(amounts, &above.min, &asked) } else { amounts.clone() };
                    let own = allotment.and_then(|allotment| allotment.ceiling.as_ref()).unwrap_or(&bound);
                    let max = self.calculator().least(self.nodes, own, &bound).clone();
                    self.with_shares(min, max, &above, self.cluster)
                }
            };
        }
    }

    fn claims(&self, parent: &Queue, above: &Effective) -> Vec<Claim<'_>> {
        let mut entitled = 0.0;
        let claim = |&id: &QueueId| {
            let (child, allotment) = (&self.scheduler[id], self.scheduler[id].allotment(self.label));
            let capacity = allotment.map(|allotment| &allotment.capacity);
            // A created queue weighs 1 on every label of its parent's, though it gets nothing without a key.
            let unset = if child.created && parent.kind == Kind::Flexible { 1.0 } else { 0.0 };
            let mut claim = Claim {
                id,
                allotment,
                fraction: capacity.map_or(0.0, |capacity| capacity.fraction()),
                weight: capacity.and_then(|capacity| capacity.weight).unwrap_or(unset),
                amounts: capacity.and_then(|capacity| capacity.amounts.as_ref()),
            };
            // A managed leaf gets its template's capacity while the parent has room, and otherwise none.
            if child.created && parent.kind == Kind::Managed {
                let share = self.template_fraction(&claim, parent) * above.share;
                if above.share - entitled + ENTITLEMENT_TOLERANCE >= share {
                    entitled += share;
                } else {
                    (claim.fraction, claim.amounts) = (0.0, None);
                }
            }
            claim
        };
        parent.listed.iter().map(claim).collect()
    }

    fn template_fraction(&self, claim: &Claim, parent: &Queue) -> f32 {
        let whole = parent.allotment(self.label).and_then(|allotment| allotment.capacity.amounts.as_ref());
        match claim.amounts.zip(whole) {
            Some((part, whole)) => self.quotient(self.cluster, part, whole),
            // 3.3 sizes the template before an absolute parent has a share, so there is always room.
            None if parent.absolute && !self.scheduler.version.merges_managed_templates() => 0.0,
            None => claim.fraction,
        }
    }

    /// The most that an absolute child of `parent` may have.
    fn bound<'l>(&'l self, parent: QueueId, limits: &'l [Effective]) -> &'l Resources {
        let queue = &self.scheduler[parent];
        let ceiling = queue.allotment(self.label).and_then(|allotment| allotment.ceiling.as_ref());
        match (self.scheduler.version.has_weights(), queue.parent) {
            (true, _) => ceiling.unwrap_or(&limits[parent.0].max),
            // 3.3 overwrites root's maximum with the partition, and skips a level for a parent that has none.
            (false, None) => self.nodes,
            (false, Some(grandparent)) => ceiling.unwrap_or(&limits[grandparent.0].max),
        }
    }
}

/// Each amount times `available / asked` in 32-bit floats. A resource that is plentiful scales up.
fn scaled(amounts: &Resources, available: &Resources, asked: &Resources) -> Resources {
    let each = amounts.iter().zip(available.iter().zip(asked.iter()));
    each.map(|(&amount, (&available, &asked))| match asked {
        0 => amount,
        _ => (amount as f32 * (available as f32 / asked as f32)) as i64,
    })
    .collect()
}
