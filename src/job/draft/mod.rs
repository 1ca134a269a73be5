//! A job in the making. Job files, other tools' formats and flags all say what they have to a [`Draft`],
//! so that each value is read and checked in one place.

mod finish;
mod secrets;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use finish::Resolved;

use super::size::{parse_count, parse_memory, parse_time};
use super::{ATTACHMENT, Attachment, Env, Job, MAX_TASKS, ROLES, Role, RoleSpec, TensorBoard, VALUE};
use crate::diagnostic::{Diagnostic, Origin, Span};
use crate::resource::{Amounts, GPU, MEMORY, VCORES};

/// How many things are reported about one job. A file with more is probably not a job file.
const MAX_DIAGNOSTICS: usize = 50;

/// The resources that have a key of their own in job files, each with YARN's name for it.
pub const SIZES: &[(&str, &str)] = &[("memory", MEMORY), ("vcores", VCORES), ("gpus", GPU)];

/// A setting whose value is one piece of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// [`Job::name`].
    Name,
    /// [`Job::queue`].
    Queue,
    /// The node label of all containers that have none of their own.
    Label,
    /// One more of [`Job::files`], as `path` or `path#name`.
    File,
    /// One more of [`Job::archives`], likewise.
    Archive,
    /// One more tag.
    Tag,
    /// One more name on `PYTHONPATH`.
    PythonPath,
    /// How long a part of the job may wait for the rest.
    AllocationTimeout,
    /// How long the job may wait in all.
    WaitTimeout,
    /// How long the job may run.
    RunTimeout,
    /// How often all tasks are restarted.
    Retries,
    /// The application's priority.
    Priority,
    /// `$YARNFIT_OUTPUT`.
    Output,
    /// `workers`, `job` or `off`.
    TensorBoard,
    /// The Python interpreter.
    Python,
    /// `rpc_layer`.
    Protocol,
    /// `FIRST-LAST`.
    PortRange,
    /// `true` or `false`.
    Debug,
    /// How many tasks a role has.
    Instances(Role),
    /// The amount of one resource, by YARN's name, in a part's containers.
    Size(Part, &'static str),
    /// The same for workers, and for a chief and parameter servers that nothing else sizes.
    SharedSize(&'static str),
    /// The node label of a part's containers.
    LabelOf(Part),
}

/// The containers that share a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The application master.
    Am,
    /// The tasks of a role.
    Tasks(Role),
}

impl Part {
    /// Every part.
    pub fn all() -> impl Iterator<Item = Self> {
        Role::ALL.into_iter().map(Self::Tasks).chain([Self::Am])
    }

    /// What job files call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Am => "am",
            Self::Tasks(role) => role.name(),
        }
    }

    /// The part that job files call `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|part| part.name() == name)
    }
}

/// What has been said about a job so far. A later value replaces an earlier one.
#[derive(Debug)]
pub struct Draft {
    /// All but the attachments and the roles. Its `am` holds the default size.
    job: Job,
    task_size: Amounts,
    default_workers: u32,
    label: Option<String>,
    command_at: Option<Origin>,
    parts: BTreeMap<Part, PartDraft>,
    attachments: BTreeMap<String, Attached>,
    directory: PathBuf,
    secrets: Vec<Span>,
    diagnostics: Vec<Diagnostic>,
    not_ours: Option<Diagnostic>,
}

#[derive(Debug, Default)]
struct PartDraft {
    instances: Option<(u32, Origin)>,
    size: BTreeMap<String, (i64, Origin)>,
    label: Option<String>,
    command: Vec<String>,
    env: Env,
}

#[derive(Debug)]
struct Attached {
    attachment: Attachment,
    is_archive: bool,
    /// `None` once flags may replace it.
    at: Option<Origin>,
}

impl Draft {
    /// Our default job. Relative paths are taken from `directory`.
    pub fn new(directory: &Path) -> Self {
        Self {
            job: Job::default(),
            task_size: RoleSpec::default().request.size,
            default_workers: 1,
            label: None,
            command_at: None,
            parts: BTreeMap::new(),
            attachments: BTreeMap::new(),
            directory: directory.to_owned(),
            secrets: Vec::new(),
            diagnostics: Vec::new(),
            not_ours: None,
        }
    }

    /// Takes another tool's defaults: memory in MB for the application master and a task, and its workers.
    pub fn default_to(&mut self, am_memory: i64, task_memory: i64, workers: u32) {
        self.job.am.size.set(MEMORY, am_memory);
        self.task_size.set(MEMORY, task_memory);
        self.default_workers = workers;
    }

    /// Ends the file. From here on paths are the caller's, and an attachment replaces the file's of its name.
    pub fn begin_flags(&mut self) {
        self.directory = PathBuf::new();
        self.attachments.values_mut().for_each(|attached| attached.at = None);
    }

    /// Sets `key` from `text`, which stands `at` some place, or reports why it cannot.
    pub fn set(&mut self, key: Key, text: &str, at: &Origin) {
        if let Err(message) = without_nul(text).and_then(|()| self.try_set(key, text, at)) {
            self.report(Diagnostic::new(&VALUE, message).on(at));
        }
    }

    fn try_set(&mut self, key: Key, text: &str, at: &Origin) -> Result<(), String> {
        let options = &mut self.job.options;
        match key {
            Key::Name => self.job.name = filled(text)?,
            Key::Queue => self.job.queue = filled(text)?,
            Key::Label => self.label = Some(text.trim().to_owned()),
            Key::File | Key::Archive => {
                self.add(Attachment::parse(text, &self.directory), key == Key::Archive, at);
            }
            Key::Tag => push_once(&mut options.tags, filled(text)?)?,
            Key::PythonPath => push_once(&mut options.python_path, filled(text)?)?,
            Key::AllocationTimeout => options.allocation_timeout = Some(time_limit(text)?),
            Key::WaitTimeout => options.wait_timeout = Some(parse_time(text)?),
            Key::RunTimeout => options.run_timeout = Some(time_limit(text)?),
            Key::Retries => options.retries = parse_count(text, i32::MAX.into())? as u32,
            Key::Priority => {
                options.priority = Some(
                    text.trim()
                        .parse()
                        .map_err(|_| format!("`{text}` is not a priority, which is a whole number"))?,
                );
            }
            Key::Output => options.output = Some(filled(text)?),
            Key::TensorBoard => options.tensorboard = tensorboard(text)?,
            Key::Python => options.python = Some(filled(text)?),
            Key::Protocol => options.protocol = Some(filled(text)?),
            Key::PortRange => options.port_range = Some(port_range(text)?),
            Key::Debug => {
                options.debug =
                    text.to_lowercase().parse().map_err(|_| format!("`{text}` is not true or false"))?
            }
            Key::Instances(role) => self.set_instances(role, parse_count(text, MAX_TASKS.into())? as u32, at),
            Key::Size(part, resource) => self.set_size(part, resource, text, at),
            Key::SharedSize(resource) => self.share_size(resource, parse_amount(resource, text)?, at),
            Key::LabelOf(part) => self.part(part).label = Some(text.trim().to_owned()),
        }
        Ok(())
    }

    /// Sets the amount of any resource, by YARN's name.
    pub fn set_size(&mut self, part: Part, resource: &str, text: &str, at: &Origin) {
        match parse_amount(resource, text) {
            Ok(amount) => drop(self.part(part).size.insert(resource.to_owned(), (amount, at.clone()))),
            Err(message) => self.report(Diagnostic::new(&VALUE, message).on(at)),
        }
    }

    fn share_size(&mut self, resource: &str, amount: i64, at: &Origin) {
        self.part(Part::Tasks(Role::Worker)).size.insert(resource.to_owned(), (amount, at.clone()));
        for role in [Role::Chief, Role::Ps] {
            let part = self.part(Part::Tasks(role));
            if part.instances.is_some() {
                part.size.entry(resource.to_owned()).or_insert((amount, at.clone()));
            }
        }
    }

    fn set_instances(&mut self, role: Role, instances: u32, at: &Origin) {
        if instances > 1 && matches!(role, Role::Chief | Role::Evaluator) {
            let message = format!("a job has at most one {role}, not {instances}");
            self.report(Diagnostic::new(&ROLES, message).on(at).help("make the others workers"));
        }
        self.part(Part::Tasks(role)).instances = Some((instances, at.clone()));
    }

    /// Sets the command of a role, or of the job.
    pub fn set_command(&mut self, role: Option<Role>, words: Vec<String>, at: &Origin) {
        let named = match words.first() {
            Some(program) if !program.trim().is_empty() => Ok(()),
            _ => Err("the command names no program".to_owned()),
        };
        if let Err(message) = named.and_then(|()| words.iter().try_for_each(|word| without_nul(word))) {
            return self.report(Diagnostic::new(&VALUE, message).on(at));
        }
        match role {
            Some(role) => self.part(Part::Tasks(role)).command = words,
            None => (self.job.command, self.command_at) = (words, Some(at.clone())),
        }
    }

    /// Sets a variable for a role, or for all tasks whatever a role had. `at` must not show the value.
    pub fn set_env(&mut self, role: Option<Role>, name: &str, value: &str, at: &Origin) {
        // Neither is quoted: what is wrong with a name is often that a value ran into it.
        if name.is_empty() || name.contains(|c: char| c == '=' || c.is_whitespace() || c.is_control()) {
            let message =
                "the name of an environment variable is empty, or holds a space, `=` or a control character";
            return self.report(Diagnostic::new(&VALUE, message).on(at));
        }
        if let Err(message) = without_nul(value) {
            return self.report(Diagnostic::new(&VALUE, message).on(at));
        }
        let env = match role {
            Some(role) => &mut self.part(Part::Tasks(role)).env,
            None => {
                self.parts.values_mut().for_each(|part| drop(part.env.0.remove(name)));
                &mut self.job.env
            }
        };
        env.0.insert(name.to_owned(), value.to_owned());
    }

    /// Adds a file or archive under `name`, or else under the last part of its path. Gives that name.
    pub fn attach(&mut self, source: &str, name: Option<&str>, is_archive: bool, at: &Origin) -> String {
        let attachment = without_nul(source).and_then(|()| Attachment::new(source, name, &self.directory));
        let name = attachment.as_ref().map(|attachment| attachment.name.clone()).unwrap_or_default();
        self.add(attachment, is_archive, at);
        name
    }

    /// Whether a file or archive appears under `name`.
    pub fn has_attachment(&self, name: &str) -> bool {
        self.attachments.contains_key(name)
    }

    fn add(&mut self, attachment: Result<Attachment, String>, is_archive: bool, at: &Origin) {
        let refused = |message| {
            Diagnostic::new(&ATTACHMENT, message).on(at).help("write PATH#NAME, with a plain name of its own")
        };
        let attachment = match attachment {
            Ok(attachment) => attachment,
            Err(message) => return self.report(refused(message)),
        };
        if let Some(Attached { attachment: first, is_archive: first_is_archive, at: Some(first_at) }) =
            self.attachments.get(&attachment.name)
            && (first, *first_is_archive) != (&attachment, is_archive)
        {
            let Attachment { source, name } = &attachment;
            let message = format!("`{}` and `{source}` would both appear as `{name}`", first.source);
            return self.report(refused(message).also(&first_at.span, "the other"));
        }
        self.attachments
            .insert(attachment.name.clone(), Attached { attachment, is_archive, at: Some(at.clone()) });
    }

    /// Says something about the job. An error means that [`finish`](Self::finish) gives none.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() < MAX_DIAGNOSTICS || (diagnostic.is_error() && !self.has_errors()) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Keeps the text of `span` out of the source lines that diagnostics quote.
    pub fn conceal(&mut self, span: Span) {
        self.secrets.push(span);
    }

    /// Says why another launcher must run this job, although we can tell whether it fits.
    pub fn disown(&mut self, reason: Diagnostic) {
        self.not_ours = Some(reason);
    }

    fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn part(&mut self, part: Part) -> &mut PartDraft {
        self.parts.entry(part).or_default()
    }
}

fn parse_amount(resource: &str, text: &str) -> Result<i64, String> {
    match resource {
        MEMORY => parse_memory(text),
        // YARN's messages hold vcores in 32 bits.
        VCORES => parse_count(text, i32::MAX.into()),
        "memory" | "gpus" | "gpu" => Err(format!(
            "YARN has no resource named `{resource}`: its names are {MEMORY}, {VCORES} and {GPU}"
        )),
        _ if resource.is_empty() || resource.contains(|c: char| c.is_whitespace() || c.is_control()) => {
            Err(format!("`{resource}` is not the name of a resource"))
        }
        _ => parse_count(text, i64::MAX),
    }
}

fn without_nul(text: &str) -> Result<(), String> {
    if text.contains('\0') { Err("the value holds a NUL character".to_owned()) } else { Ok(()) }
}

fn filled(text: &str) -> Result<String, String> {
    if text.trim().is_empty() { Err("the value is empty".to_owned()) } else { Ok(text.trim().to_owned()) }
}

fn push_once(list: &mut Vec<String>, item: String) -> Result<(), String> {
    const MOST: usize = 1000;
    if list.len() == MOST {
        return Err(format!("the list is longer than the limit of {MOST} entries"));
    }
    if !list.contains(&item) {
        list.push(item);
    }
    Ok(())
}

fn time_limit(text: &str) -> Result<Duration, String> {
    let limit = Some(parse_time(text)?).filter(|limit| !limit.is_zero());
    limit.ok_or_else(|| "a time limit of 0 would stop every job: give a longer one, or none".to_owned())
}

fn tensorboard(text: &str) -> Result<Option<TensorBoard>, String> {
    match &*text.to_lowercase() {
        "workers" | "true" => Ok(Some(TensorBoard::Workers)),
        "job" => Ok(Some(TensorBoard::Job)),
        "off" | "false" => Ok(None),
        _ => Err(format!("TensorBoard runs for `workers`, for the `job`, or is `off`; not `{text}`")),
    }
}

fn port_range(text: &str) -> Result<(u16, u16), String> {
    let ports = text
        .split_once('-')
        .and_then(|(first, last)| first.trim().parse().ok().zip(last.trim().parse().ok()));
    let ports = ports.filter(|&(first, last)| 0 < first && first <= last);
    ports.ok_or_else(|| format!("`{text}` is not a range of ports such as 20000-25000"))
}
