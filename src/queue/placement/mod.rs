//! The rules that choose a job's queue.
//!
//! `read`, `legacy` and `json` turn settings into [`MappingRule`]s. `engine` checks and runs them as Hadoop
//! does from 3.4, and `old_engine` as 3.3 does. `land` is what the scheduler makes of their choice.

mod engine;
mod json;
mod land;
mod legacy;
mod old_engine;
mod read;
mod target;

use std::borrow::Cow;

pub(crate) use json::fault_of as json_fault;
pub(crate) use read::rules_file;

use super::{QueueId, Refusal, Scheduler, User};
use crate::conf::Setting;
use crate::diagnostic::{Origin, rules};

rules! {
    BAD_ENGINES: Error "bad-placement-engine", "The list of placement engines cannot be loaded",
    "`yarn.scheduler.queue-placement-rules` lists `user-group`, `app-name` or classes of your own, each once. \
     Hadoop does not trim the entries, so a blank after a comma makes it look for a class of that name.";
    BAD_FORMAT: Error "bad-mapping-format", "The format of the mapping rules is not `legacy` or `json`",
    "From Hadoop 3.4, `mapping-rule-format` must be exactly `legacy` or `json`: lower case, with no blank or \
     line break around it.";
    BAD_MAPPING: Error "bad-mapping", "A mapping is not in the form that Hadoop reads",
    "Entries are separated by commas or line breaks, and their fields by colons. `queue-mappings` takes \
     `u:USER:QUEUE` and `g:GROUP:QUEUE`, `yarn.scheduler.queue-placement-rules.app-name` takes `NAME:QUEUE`, \
     and `workflow-priority-mappings` takes `ID:QUEUE:PRIORITY`. An entry names one user or group.";
    BAD_JSON: Error "bad-mapping-json", "The JSON mapping rules cannot be read",
    "The text is an object with a list of `rules`. Each rule needs a `type` (user, group or application), \
     what it `matches`, and a `policy`; the policy `custom` also needs `customPlacement`, and \
     `setDefaultQueue` a `value`. Letter case counts, and a group cannot be matched with `*`.";
    BAD_TARGET: Error "bad-mapping-target", "A mapping rule names a queue that cannot take jobs",
    "A rule's queue must be a leaf, or one that Hadoop can create under a parent with auto-creation. Its path \
     starts at `root` or at a name that only one queue has. From 3.4 a variable such as `%user` counts only as \
     a whole part of the path. On 3.3 a path that ends in a variable needs a parent with \
     `auto-create-child-queue.enabled`.";
    UNREAD_RULES: Note "unread-mapping-rules", "The file of mapping rules could not be checked",
    "`mapping-rule-json-file` is a path on the ResourceManager's machine, which will not start without it. \
     Put a copy of the same name in the conf directory to have its rules checked and followed.";
}

/// The queue of a job that names none, and the only one that rules apply to unless they override.
const DEFAULT: &str = "default";

/// A scheduler's placement rules.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// `queue-mappings-override.enable`: whether the rules also move jobs that name a queue.
    pub overrides: bool,
    /// In the order in which they are asked.
    engines: Vec<Engine>,
}

#[derive(Clone, Debug)]
enum Engine {
    Rules(Vec<MappingRule>),
    /// Rules that only the ResourceManager's machine has.
    Unread(Origin),
    /// A site's own class, which may move any job.
    Class(Origin),
}

/// One rule, from the colon form or from JSON.
#[derive(Clone, Debug)]
pub struct MappingRule {
    /// Which jobs it applies to.
    pub matcher: Matcher,
    /// What it does with them.
    pub action: Action,
    /// What happens if its queue cannot be used, from 3.4. On 3.3 the job then goes where it asked to.
    pub fallback: Fallback,
    /// The rule's own text.
    pub origin: Origin,
}

/// Which jobs a rule applies to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Matcher {
    /// Every job.
    All,
    /// Those of one user.
    User(String),
    /// Those of a group's members.
    Group(String),
    /// Those of one name. `%application` matches every name.
    Application(String),
}

/// What a rule does with a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Puts it in a queue.
    Place {
        /// A path, whose parts may be [`VARIABLES`].
        queue: String,
        /// Whether the queue may be created for it.
        create: bool,
    },
    /// Refuses it.
    Reject,
    /// Changes `%default`, and goes on to the next rule.
    SetDefault(String),
}

/// What becomes of a job when its rule's queue cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// The next rule is tried.
    Skip,
    /// It is refused.
    Reject,
    /// It goes to `%default`.
    Default,
}

/// The variables that a rule may use, longest first, which is the order in which Hadoop replaces them.
pub const VARIABLES: [&str; 6] =
    ["%secondary_group", "%primary_group", "%application", "%specified", "%default", "%user"];

impl Placement {
    /// The rules in force, in the order in which they are tried.
    pub fn rules(&self) -> impl Iterator<Item = &MappingRule> {
        self.engines.iter().flat_map(|engine| match engine {
            Engine::Rules(rules) => &rules[..],
            Engine::Unread(_) | Engine::Class(_) => &[],
        })
    }

    /// Whether a user's groups can change where a job that asks for `queue` lands.
    pub fn reads_groups(&self, queue: &str) -> bool {
        let reads = |rule: &MappingRule| match (&rule.matcher, &rule.action) {
            (Matcher::Group(_), _) => true,
            (_, Action::Place { queue, .. } | Action::SetDefault(queue)) => {
                queue.contains("%primary_group") || queue.contains("%secondary_group")
            }
            (_, Action::Reject) => false,
        };
        self.applies_to(queue) && self.rules().any(reads)
    }

    fn applies_to(&self, queue: &str) -> bool {
        self.overrides || queue == DEFAULT
    }
}

/// What the rules know of a job.
#[derive(Clone, Copy)]
struct Submission<'a> {
    queue: &'a str,
    application: &'a str,
    user: &'a User,
}

/// The queue that a rule chose.
struct Choice<'a> {
    parent: Option<String>,
    leaf: String,
    rule: &'a MappingRule,
}

impl Scheduler {
    /// The leaf in which a job named `application` lands when `user` asks for `queue`, with the tree that
    /// holds it: this one, or one in which Hadoop has created the leaf.
    pub fn place(
        &self,
        queue: &str,
        application: &str,
        user: &User,
    ) -> Result<(Cow<'_, Scheduler>, QueueId), Refusal> {
        let job = Submission { queue, application, user };
        let mut choices = self.placement.engines.iter().map(|engine| self.choose(engine, job));
        land::land(self, queue, choices.find_map(Result::transpose).transpose()?)
    }

    fn choose<'a>(&self, engine: &'a Engine, job: Submission) -> Result<Option<Choice<'a>>, Refusal> {
        let unknown =
            |origin, what: &str| Err(Refusal { certain: false, ..refusal(what.to_owned(), origin) });
        match engine {
            Engine::Class(origin) => unknown(origin, "a placement class of the site's own chooses the queue"),
            Engine::Rules(rules) if !self.version.has_one_mapping_engine() => {
                old_engine::choose(self, rules, job)
            }
            _ if !self.placement.applies_to(job.queue) => Ok(None),
            Engine::Rules(rules) => engine::choose(self, rules, job),
            Engine::Unread(origin) => {
                unknown(origin, "the queue is chosen by mapping rules that only the ResourceManager has")
            }
        }
    }
}

fn refusal(message: String, origin: &Origin) -> Refusal {
    Refusal { limit: "placement", message, origin: Some(origin.clone()), certain: true }
}

/// The origin of `part`, which is a slice of the setting's text.
pub(super) fn part_of(setting: &Setting, part: &str) -> Origin {
    narrowed(&setting.origin(), &setting.text, part)
}

/// The origin of `part`, which is a slice of the `text` that stands at `origin`.
fn narrowed(origin: &Origin, text: &str, part: &str) -> Origin {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Origin { key: origin.key.clone(), span: origin.span.within(text, start..start + part.len()) }
}
