//! The flags that each set one thing of a job. One table gives their parser, their help and their effect.

use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};

use super::typed;
use crate::diagnostic::{Diagnostic, Origin};
use crate::job::Role::{Chief, Evaluator, Ps, Worker};
use crate::job::draft::Part::{Am, Tasks};
use crate::job::draft::{Draft, Key, Part};
use crate::job::{Role, VALUE};
use crate::resource::{GPU, MEMORY, VCORES};

/// In the order of the help, and of taking effect: counts before sizes, and shared sizes before a role's.
#[rustfmt::skip]
const JOB: &[Flag] = &[
    set("queue", "QUEUE", Key::Queue, "The queue, by full path or leaf name [default: default]"),
    set("name", "NAME", Key::Name, "The application's name [default: the job file's]"),
    set("workers", "N", Key::Instances(Worker), "How many workers [default: 1]"),
    set("ps", "N", Key::Instances(Ps), "How many parameter servers [default: 0]").or("pses"),
    switch("chief", Key::Instances(Chief), "1", "Add a chief"),
    switch("evaluator", Key::Instances(Evaluator), "1", "Add an evaluator"),
    set("memory", "SIZE", Key::SharedSize(MEMORY), "Memory of a worker, and of a chief or PS that nothing else sizes [default: 2g]"),
    set("vcores", "N", Key::SharedSize(VCORES), "Virtual cores, likewise [default: 1]"),
    set("gpus", "N", Key::Size(Tasks(Worker), GPU), "GPUs of a worker. --ps-memory, --am-gpus and the like set one size of one role"),
    set("label", "LABEL", Key::Label, "The node label of containers that have none of their own").or("node_label_expression"),
    flag("env", "NAME[=VALUE]", Effect::Env(None), "A variable for every task; NAME alone passes on your own value"),
    set("files", "PATH[#NAME],...", Key::File, "Files and directories for each task's working directory"),
    set("archives", "PATH[#NAME],...", Key::Archive, "Archives to unpack there"),
    set("output", "PATH", Key::Output, "The lasting place that tasks get as $YARNFIT_OUTPUT"),
    set("allocation-timeout", "TIME", Key::AllocationTimeout, "How long a part of the job may hold containers while it waits for the rest").or("allocation_timeout"),
    set("wait-timeout", "TIME", Key::WaitTimeout, "How long the job may wait for its containers in all"),
    set("run-timeout", "TIME", Key::RunTimeout, "How long the job may run").or("application_timeout"),
    set("retries", "N", Key::Retries, "How often to restart all tasks after a failure [default: 0]"),
    set("tensorboard", "workers|job|off", Key::TensorBoard, "Run TensorBoard beside each worker, or once for the job"),
    set("priority", "N", Key::Priority, "The application's priority in its queue").or("am_priority").rare(),
    set("tags", "TAG,...", Key::Tag, "The application's tags").rare(),
    set("python", "PATH", Key::Python, "The interpreter for a command that starts with a .py file, and for TensorBoard").rare(),
    set("python-path", "NAME,...", Key::PythonPath, "Names in the working directory that go on PYTHONPATH").rare(),
    set("protocol", "NAME", Key::Protocol, "rpc_layer in TF_CONFIG").rare(),
    set("port-range", "FIRST-LAST", Key::PortRange, "The ports that tasks and the application master may bind").rare(),
    switch("debug", Key::Debug, "true", "Log each step of the launch").rare(),
];

macro_rules! sizes {
    ($name:literal, $part:expr, $whom:literal) => {
        &[
            set(concat!($name, "-memory"), "SIZE", Key::Size($part, MEMORY), concat!("Memory of ", $whom))
                .or(concat!($name, "_memory")),
            set(
                concat!($name, "-vcores"),
                "N",
                Key::Size($part, VCORES),
                concat!("Virtual cores of ", $whom),
            )
            .or(concat!($name, "_vcores")),
            set(concat!($name, "-gpus"), "N", Key::Size($part, GPU), concat!("GPUs of ", $whom))
                .or(concat!($name, "_gpus")),
            flag(
                concat!($name, "-resource"),
                "NAME=N",
                Effect::Resource($part),
                concat!("Another resource of ", $whom),
            ),
            set(concat!($name, "-label"), "LABEL", Key::LabelOf($part), concat!("The node label of ", $whom)),
        ]
    };
}

const ROLES: &[&[Flag]] = &[
    sizes!("worker", Tasks(Worker), "a worker"),
    sizes!("ps", Tasks(Ps), "a parameter server"),
    sizes!("chief", Tasks(Chief), "the chief"),
    sizes!("evaluator", Tasks(Evaluator), "the evaluator"),
    sizes!("am", Am, "the application master"),
    &[
        flag("worker-env", "NAME[=VALUE]", Effect::Env(Some(Worker)), "A variable for workers"),
        flag("ps-env", "NAME[=VALUE]", Effect::Env(Some(Ps)), "A variable for parameter servers"),
        flag("chief-env", "NAME[=VALUE]", Effect::Env(Some(Chief)), "A variable for the chief"),
        flag("evaluator-env", "NAME[=VALUE]", Effect::Env(Some(Evaluator)), "A variable for the evaluator"),
    ],
];

/// The flags that were given, each with one value.
pub struct Flags(Vec<(&'static Flag, String)>);

impl Flags {
    /// Lays them over `draft`.
    pub fn apply(&self, draft: &mut Draft) {
        self.0.iter().for_each(|(flag, text)| flag.apply(text, draft));
    }

    /// The values that were given for `key`.
    pub fn values(&self, key: Key) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(flag, _)| flag.effect == Effect::Set(key)).map(|(_, text)| text.as_str())
    }
}

/// Whether `--long` is one of these flags.
pub fn has(long: &str) -> bool {
    all().any(|flag| flag.long == long)
}

fn all() -> impl Iterator<Item = &'static Flag> {
    JOB.iter().chain(ROLES.iter().copied().flatten())
}

impl clap::Args for Flags {
    fn augment_args(command: Command) -> Command {
        let roles = ROLES
            .iter()
            .copied()
            .flatten()
            .map(|flag| flag.arg().hide_short_help(true).help_heading("One role"));
        command.args(JOB.iter().map(Flag::arg)).args(roles)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = |flag: &'static Flag| {
            matches.get_many::<String>(flag.long).into_iter().flatten().map(move |text| (flag, text.clone()))
        };
        Ok(Self(all().flat_map(values).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|more| self.0.extend(more.0))
    }
}

struct Flag {
    long: &'static str,
    /// hops-tensorflow's spelling, which no help shows.
    alias: Option<&'static str>,
    value_name: &'static str,
    /// What a flag that takes no value stands for.
    implied: Option<&'static str>,
    effect: Effect,
    help: &'static str,
    is_rare: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Set(Key),
    Env(Option<Role>),
    Resource(Part),
}

const fn flag(long: &'static str, value_name: &'static str, effect: Effect, help: &'static str) -> Flag {
    Flag { long, alias: None, value_name, implied: None, effect, help, is_rare: false }
}

const fn set(long: &'static str, value_name: &'static str, key: Key, help: &'static str) -> Flag {
    flag(long, value_name, Effect::Set(key), help)
}

const fn switch(long: &'static str, key: Key, implied: &'static str, help: &'static str) -> Flag {
    Flag { implied: Some(implied), ..set(long, "", key, help) }
}

impl Flag {
    const fn or(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    const fn rare(self) -> Self {
        Self { is_rare: true, ..self }
    }

    fn arg(&self) -> Arg {
        let arg = Arg::new(self.long)
            .long(self.long)
            .aliases(self.alias)
            .help(self.help)
            .hide_short_help(self.is_rare);
        if let Some(implied) = self.implied {
            return arg.action(ArgAction::Set).num_args(0).default_missing_value(implied);
        }
        let arg = arg.value_name(self.value_name).allow_negative_numbers(true);
        match self.effect {
            Effect::Set(Key::File | Key::Archive | Key::Tag | Key::PythonPath) => {
                arg.action(ArgAction::Append).value_delimiter(',')
            }
            Effect::Set(Key::TensorBoard) => {
                arg.num_args(0..=1).require_equals(true).default_missing_value("workers")
            }
            Effect::Set(_) => arg,
            Effect::Env(_) | Effect::Resource(_) => arg.action(ArgAction::Append),
        }
    }

    fn apply(&self, text: &str, draft: &mut Draft) {
        let at = |shown| typed(&format!("--{}", self.long), shown);
        match (self.effect, text.split_once('=')) {
            (Effect::Set(key), _) => draft.set(key, text, &at(text)),
            (Effect::Resource(part), Some((name, amount))) => {
                draft.set_size(part, name.trim(), amount, &at(text))
            }
            (Effect::Resource(_), None) => {
                let diagnostic = Diagnostic::new(&VALUE, format!("`{text}` has no amount"));
                draft.report(diagnostic.on(&at(text)).help("write it as yarn.io/fpga=1"));
            }
            (Effect::Env(role), Some((name, value))) => draft.set_env(role, name, value, &at("***")),
            (Effect::Env(role), None) => pass_on(role, text, draft, &at("***")),
        }
    }
}

/// Gives the tasks the caller's own value of a variable.
fn pass_on(role: Option<Role>, name: &str, draft: &mut Draft, at: &Origin) {
    match std::env::var(name) {
        Ok(value) => draft.set_env(role, name, &value, at),
        Err(_) => {
            // Anything but a plain name may be a value whose `=` was mistyped.
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let name = if is_plain { name } else { "that name" };
            let message = format!("your environment has no text under {name} to pass on");
            draft.report(Diagnostic::new(&VALUE, message).on(at).help("export it, or write NAME=VALUE"));
        }
    }
}
