//! One queue's figures, each with the settings that it comes from.

use std::fmt::Write;

use serde::Serialize;

use super::{Overview, Section, percent};
use crate::conf::PREFIX;
use crate::diagnostic::{Findings, Origin, printable};
use crate::queue::{Kind, Portion, QueueId, Taken};
use crate::report::diagnostics::assumptions;
use crate::resource::{Amounts, Resources, display_amount, short_name};

/// A figure, and why it is what it is.
#[derive(Serialize)]
pub struct Figure {
    figure: &'static str,
    value: String,
    because: String,
    settings: Vec<Setting>,
}

#[derive(Serialize)]
struct Setting {
    key: String,
    value: String,
    file: String,
    line: usize,
    column: usize,
}

impl Overview<'_> {
    /// One queue in each partition that it may use.
    pub fn human_queue(&self, id: QueueId) -> String {
        let queue = &self.scheduler[id];
        let kind = if queue.kind == Kind::Leaf { "leaf" } else { "parent" };
        let state = if queue.running.value { "running" } else { "stopped" };
        let mut text = format!(
            "{} is a {state} {kind} queue on Hadoop {}.\n",
            printable(&queue.path),
            self.scheduler.version
        );
        for section in self.sections.iter().filter(|section| queue.may_use(&section.label)) {
            let _ = writeln!(text, "\n{}", self.heading(section));
            self.figures(section, id).iter().for_each(|figure| figure.write(&mut text));
        }
        if self.is_reported {
            text += "\nGuarantees and maximums are those that the ResourceManager reported.\n";
        }
        text + &assumptions(&self.assumptions)
    }

    pub(super) fn figures(&self, section: &Section, id: QueueId) -> Vec<Figure> {
        let mut figures = Vec::from(self.capacities(section, id));
        if self.scheduler[id].kind == Kind::Leaf {
            figures.extend(self.leaf_limits(section, id));
        }
        if let Some(used) = &section.rows[id.0].used {
            figures.push(self.figure("used", self.describe(used), String::new(), []));
        }
        figures
    }

    fn capacities(&self, section: &Section, id: QueueId) -> [Figure; 2] {
        let queue = &self.scheduler[id];
        let [min, max] = self.bounds(section, id);
        let Some(parent) = queue.parent else {
            return [("guarantee", min), ("maximum", max)]
                .map(|(name, value)| self.figure(name, value, "the whole partition".into(), []));
        };
        let allotment = queue.allotment(&section.label);
        let (capacity, maximum) = allotment
            .map_or((Taken::Nothing, Taken::Nothing), |allotment| self.scheduler.taken(id, allotment));
        let [parents_min, parents_max] = self.bounds(section, parent);
        let parent = &self.scheduler[parent].path;
        let why_min = self.part_of(&capacity, &format!("the guarantee of {parent} ({parents_min})"));
        let why_min = why_min
            .unwrap_or_else(|| "no capacity is in force: Hadoop finds none that it takes here".to_owned());
        let whole = format!("the maximum of {parent} ({parents_max})");
        let why_max = self.part_of(&maximum, &whole).unwrap_or_else(|| {
            if max == parents_max {
                format!("by default, {whole}")
            } else {
                format!("none is in force, and Hadoop does not pass on {whole} here")
            }
        });
        [
            self.figure("guarantee", min, why_min, allotment.and_then(|it| it.capacity.origin.as_ref())),
            self.figure("maximum", max, why_max, allotment.and_then(|it| it.maximum.origin.as_ref())),
        ]
    }

    /// The guarantee and the maximum, in words.
    pub(super) fn bounds(&self, section: &Section, id: QueueId) -> [String; 2] {
        let row = &section.rows[id.0];
        match (&section.nodes, &row.min, &row.max) {
            (Some(nodes), Some(min), Some(max)) if nodes.count > 0 => {
                [min, max].map(|amounts| self.describe(amounts))
            }
            _ => self.as_configured(section, row),
        }
    }

    /// What a setting takes of the parent's `whole`, in words.
    fn part_of(&self, taken: &Taken, whole: &str) -> Option<String> {
        Some(match taken {
            Taken::Nothing => return None,
            Taken::Uniform(Portion::Weight(weight)) => {
                format!("{whole}, shared by weight; its own is {weight}")
            }
            Taken::Uniform(portion) => format!("{portion} of {whole}"),
            Taken::Each(portions) => {
                let names = self.scheduler.global.types.names().iter();
                let each = names.zip(portions).map(|(name, portion)| match *portion {
                    Portion::Absolute(amount) => {
                        format!("{} {}", short_name(name), display_amount(name, amount as i64))
                    }
                    _ => format!("{} {portion}", short_name(name)),
                });
                format!("{}, as far as there is room in {whole}", each.collect::<Vec<_>>().join(", "))
            }
        })
    }

    fn leaf_limits(&self, section: &Section, id: QueueId) -> [Figure; 3] {
        let (queue, row) = (&self.scheduler[id], &section.rows[id.0]);
        let value = |figure: &Option<Resources>| {
            figure
                .as_ref()
                .map_or_else(|| "depends on the nodes".to_owned(), |amounts| self.describe(amounts))
        };
        let factor = &queue.user_limit_factor;
        let has_no_guarantee = row.min.as_ref().is_some_and(Resources::is_zero);
        let why_user = if queue.lifts_user_limit(self.scheduler.version, has_no_guarantee) {
            "the maximum, with no guarantee or a user-limit-factor of -1".to_owned()
        } else {
            format!(
                "the guarantee times a user-limit-factor of {}, in whole containers, up to the maximum",
                factor.value
            )
        };
        let am = queue.am_share_by_label.get(&section.label).unwrap_or(&queue.am_share);
        let base = if section.label.is_empty() { "what the queue can reach" } else { "the guarantee" };
        let why_am = format!("{} of {base}, rounded up to whole containers", percent(am.value));
        let largest = &queue.maximum_allocation;
        let why_largest = if largest.origin.is_some() {
            ""
        } else {
            "the site's maximum allocation, if a node is that large"
        };
        let size = self
            .scheduler
            .global
            .types
            .amounts(&largest.value)
            .iter()
            .filter(|&(_, amount)| amount < i64::MAX)
            .collect::<Amounts>();
        [
            self.figure("one user", value(&row.user), why_user, &factor.origin),
            self.figure("AMs", value(&row.am), why_am, &am.origin),
            self.figure("container", format!("at most {size}"), why_largest.to_owned(), &largest.origin),
        ]
    }

    fn figure<'o>(
        &self,
        figure: &'static str,
        value: String,
        because: String,
        origins: impl IntoIterator<Item = &'o Origin>,
    ) -> Figure {
        let setting = |Origin { key, span }: &Origin| {
            let value = self
                .scheduler
                .conf
                .get(key, &mut Findings::default())
                .map(|setting| setting.trimmed().to_owned());
            let (file, start) = (span.source().name().to_owned(), span.start());
            Setting {
                key: key.to_string(),
                value: value.unwrap_or_default(),
                file,
                line: start.line,
                column: start.column,
            }
        };
        Figure { figure, value, because, settings: origins.into_iter().map(setting).collect() }
    }
}

impl Figure {
    fn write(&self, text: &mut String) {
        let _ = writeln!(text, "  {:<11}{}", self.figure, printable(&self.value));
        let settings = self.settings.iter().flat_map(|Setting { key, value, file, line, column }| {
            [
                format!("{} = {value}", key.strip_prefix(PREFIX).unwrap_or(key)),
                format!("  --> {file}:{line}:{column}"),
            ]
        });
        for line in wrapped(&self.because).into_iter().chain(settings) {
            let _ = writeln!(text, "  {:<11}{}", "", printable(&line));
        }
    }
}

/// Lines that fit 80 columns beside the figures' names.
fn wrapped(sentence: &str) -> Vec<String> {
    const WIDTH: usize = 67;
    let mut lines: Vec<String> = Vec::new();
    for word in sentence.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
