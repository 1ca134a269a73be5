//! Which setting lifts which limit, and by what steps.

use crate::conf::PREFIX;
use crate::fit::{Answer, Figures, Limit, Reason};
use crate::queue::Scheduler;
use crate::queue::capacity::{self, Capacity};
use crate::resource::{MEMORY, VCORES};

/// The highest user-limit-factor or count that is offered.
const HIGHEST: i64 = 1000;
/// An absolute maximum is raised in steps of the job's demand divided by this, up to twice the demand.
const STEPS: i64 = 8;

type Settings = Vec<(String, String)>;

/// Ever larger changes of the settings behind one limit.
pub struct Lever {
    /// The settings at a notch, from 0.
    pub settings: Box<dyn Fn(i64) -> Settings>,
    pub last_notch: i64,
}

impl Lever {
    pub fn for_reason(scheduler: &Scheduler, answer: &Answer, reason: &Reason) -> Option<Self> {
        let given = reason.origin.as_ref().map(|origin| origin.key.to_string());
        // A created queue takes its settings from a template, and then that is the key to change.
        let key = |suffix: &str| match &given {
            Some(key) if key.contains("template.") && key.ends_with(suffix) => Some(key.clone()),
            _ => Some(format!("{PREFIX}{}.{suffix}", reason.queue.as_ref()?)),
        };
        let queue = reason.queue.as_ref().and_then(|path| scheduler.find(path)).map(|id| &scheduler[id]);
        match reason.limit {
            Limit::State => Some(Self::fixed(vec![(key("state")?, "RUNNING".to_owned())])),
            Limit::ClusterApplications | Limit::ParallelApplications => Some(Self::whole(given?, 1, 1)),
            Limit::QueueApplications => Some(Self::whole(key("maximum-applications")?, 1, 1)),
            Limit::UserLimit | Limit::UserApplications => {
                let factor = queue.map_or(0.0, |queue| queue.user_limit_factor.value.max(0.0));
                Some(Self::whole(key("user-limit-factor")?, factor as i64 + 1, HIGHEST))
            }
            Limit::QueueMaximum => {
                let label = Some(&reason.partition).filter(|label| !label.is_empty());
                let scope = label.map(|label| format!("accessible-node-labels.{label}.")).unwrap_or_default();
                Self::maximum(scheduler, answer, reason, key(&format!("{scope}maximum-capacity"))?)
            }
            Limit::MaximumAllocation => Self::allocation(scheduler, reason, given, reason.figures.as_ref()?),
            _ => None,
        }
    }

    fn fixed(settings: Settings) -> Self {
        Self { settings: Box::new(move |_| settings.clone()), last_notch: 0 }
    }

    fn whole(key: String, first: i64, last: i64) -> Self {
        let settings = move |notch: i64| vec![(key.clone(), (first + notch).to_string())];
        Self { settings: Box::new(settings), last_notch: (last - first).max(0) }
    }

    /// A whole percentage, or for an absolute maximum the same vector with room for the job.
    fn maximum(scheduler: &Scheduler, answer: &Answer, reason: &Reason, key: String) -> Option<Self> {
        let Figures { needed, allowed, .. } = *reason.figures.as_ref()?;
        let text = scheduler.conf.property(&key).and_then(|property| property.value.as_deref());
        let percent = match text.map(capacity::parse) {
            Some(Ok(Capacity::Vector(_))) => return Self::vector(scheduler, answer, reason, key),
            Some(Ok(Capacity::Uniform(quantity))) => quantity.number,
            _ => 0.0,
        };
        // The true figure lies between `allowed` and the next whole unit, so this is never too high a start.
        let enough = percent * needed as f64 / allowed.saturating_add(1) as f64;
        Some(Self::whole(key, (enough as i64).max(percent as i64 + 1).clamp(1, 100), 100))
    }

    fn vector(scheduler: &Scheduler, answer: &Answer, reason: &Reason, key: String) -> Option<Self> {
        let (types, id) = (scheduler.global.types.clone(), scheduler.find(reason.queue.as_ref()?)?);
        let (_, configured) =
            scheduler.configured().into_iter().find(|(label, _)| *label == reason.partition)?;
        let present = configured.get(id.0)?.max.clone()?;
        let standing = answer.standings.iter().find(|standing| standing.partition == reason.partition)?;
        let demand = types.vector(&standing.demand);
        let settings = move |notch: i64| {
            let raised = present
                .zip_with(&demand, |max, demand| max.max(demand.saturating_mul(STEPS + notch) / STEPS));
            let items = types.names().iter().zip(raised.iter());
            let items: Vec<String> = items
                .map(|(name, amount)| format!("{}={amount}", if name == MEMORY { "memory" } else { name }))
                .collect();
            vec![(key.clone(), format!("[{}]", items.join(",")))]
        };
        Some(Self { settings: Box::new(settings), last_notch: STEPS })
    }

    /// The queue's largest container, and the site's where that is in the way too.
    fn allocation(
        scheduler: &Scheduler,
        reason: &Reason,
        given: Option<String>,
        figures: &Figures,
    ) -> Option<Self> {
        let (global, name) = (&scheduler.global, figures.resource.as_str());
        let index = global.types.index(name)?;
        let mut settings = Settings::new();
        if figures.needed > global.maximum_allocation[index] {
            let by_type = format!("yarn.resource-types.{name}.maximum-allocation");
            let key = match name {
                MEMORY if scheduler.conf.property(&by_type).is_none() => {
                    "yarn.scheduler.maximum-allocation-mb".to_owned()
                }
                VCORES if scheduler.conf.property(&by_type).is_none() => {
                    "yarn.scheduler.maximum-allocation-vcores".to_owned()
                }
                _ => by_type,
            };
            settings.push((key, figures.needed.to_string()));
        }
        match given.filter(|key| key.starts_with(PREFIX)) {
            Some(key) if key.ends_with("maximum-allocation") => {
                let mut sizes =
                    scheduler[scheduler.find(reason.queue.as_ref()?)?].maximum_allocation.value.clone();
                sizes[index] = figures.needed;
                let items = global
                    .types
                    .names()
                    .iter()
                    .zip(sizes.iter())
                    .map(|(name, amount)| format!("{name}={amount}"));
                settings.push((key, items.collect::<Vec<_>>().join(",")));
            }
            Some(key) => settings.push((key, figures.needed.to_string())),
            None => {}
        }
        Some(Self::fixed(settings))
    }
}
