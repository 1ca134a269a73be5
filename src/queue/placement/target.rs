//! Why a name is no queue for a job, in words.

use crate::conf::java;
use crate::diagnostic::closest;
use crate::queue::{Kind, Queue, QueueId, Scheduler};

/// The most queues that a message lists.
const LISTED: usize = 5;

/// What is wrong with a queue's name or path.
pub(super) enum Fault {
    EmptyPart,
    /// No queue has this name or path, or more than one has the name.
    NotFound(String),
    NotLeaf(QueueId),
    NotParent(QueueId),
    /// The leaf does not exist, and this ancestor does not create it.
    NotCreated(QueueId, String),
    /// The leaf does not exist, and the rule may not create it.
    CreationOff(String),
    /// The leaf is under a parent with `auto-create-child-queue`.
    OnlyByRule(String),
}

impl Fault {
    /// The cause and a next step. With `suggest`, the whole tree is searched for what was meant.
    pub fn explain(&self, scheduler: &Scheduler, suggest: bool) -> (String, String) {
        let queues = if suggest { &scheduler.queues[..] } else { &[] };
        match self {
            Self::EmptyPart => {
                ("a part of the path is empty".into(), "give a full path such as root.default".into())
            }
            Self::NotFound(name) => not_found(name, queues),
            Self::NotLeaf(id) => {
                let below =
                    |queue: &&Queue| queue.parent.is_some_and(|up| scheduler.lineage(up).any(|up| up == *id));
                let leaves = list(queues.iter().filter(|queue| queue.kind == Kind::Leaf).filter(below));
                let help =
                    if leaves.is_empty() { "name a leaf".into() } else { format!("name a leaf: {leaves}") };
                (format!("{} is not a leaf queue", scheduler[*id].path), help)
            }
            Self::NotParent(id) => (
                format!("{} is a leaf queue", scheduler[*id].path),
                "end the path there, or name a parent".into(),
            ),
            Self::NotCreated(id, path) => {
                let parent = &scheduler[*id].path;
                let help = meant(path, queues).unwrap_or_else(|| {
                    format!("name an existing leaf, or turn on auto-creation for {parent}")
                });
                (format!("{parent} does not create queues such as {path}"), help)
            }
            Self::OnlyByRule(path) => (
                format!("{path} takes only jobs that a mapping rule sends to it"),
                "ask for the queue default, to which the rules apply".into(),
            ),
            Self::CreationOff(path) => (
                format!("{path} does not exist and the rule may not create it"),
                "name an existing leaf".into(),
            ),
        }
    }
}

/// The parent, if there is a dot, and the leaf. Hadoop trims both, but only then.
pub(super) fn split(path: &str) -> (Option<&str>, &str) {
    path.rsplit_once('.').map_or((None, path), |(parent, leaf)| (Some(java::trim(parent)), java::trim(leaf)))
}

/// The reverse of [`split`].
pub(super) fn join(parent: Option<&str>, leaf: &str) -> String {
    parent.map_or_else(|| leaf.to_owned(), |parent| format!("{parent}.{leaf}"))
}

/// `id`, if it is a leaf.
pub(super) fn leaf(scheduler: &Scheduler, id: QueueId) -> Result<QueueId, Fault> {
    if scheduler[id].kind == Kind::Leaf { Ok(id) } else { Err(Fault::NotLeaf(id)) }
}

/// The queue of this name or path.
pub(super) fn find(scheduler: &Scheduler, name: &str) -> Result<QueueId, Fault> {
    scheduler.find(name).ok_or_else(|| Fault::NotFound(name.to_owned()))
}

fn not_found(name: &str, queues: &[Queue]) -> (String, String) {
    let namesakes = list(queues.iter().filter(|queue| queue.name() == name));
    if !namesakes.is_empty() {
        return (format!("several queues are called {name}"), format!("give the full path: {namesakes}"));
    }
    let help =
        meant(name, queues).unwrap_or_else(|| match list(queues.iter().filter(|it| it.kind == Kind::Leaf)) {
            _ if name.contains('%') => {
                "a variable such as %user must be spelt so, and be a whole part".to_owned()
            }
            leaves if leaves.is_empty() => "give the full path of a queue".to_owned(),
            leaves => format!("the leaves are {leaves}"),
        });
    (format!("there is no queue {name}"), help)
}

fn meant(name: &str, queues: &[Queue]) -> Option<String> {
    let last = split(name).1;
    let near = closest(last, queues.iter().map(Queue::name))?;
    let paths = queues.iter().filter(|queue| queue.name() == near).map(|queue| &queue.path);
    paths.min_by_key(|path| strsim::levenshtein(path, name)).map(|path| format!("did you mean {path}?"))
}

fn list<'a>(queues: impl Iterator<Item = &'a Queue>) -> String {
    let mut paths: Vec<&str> = queues.take(LISTED + 1).map(|queue| &*queue.path).collect();
    if let Some(extra) = paths.get_mut(LISTED) {
        *extra = "...";
    }
    paths.join(", ")
}
