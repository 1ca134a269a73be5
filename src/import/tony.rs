//! TonY's settings, from a `tony.xml` or inside an Azkaban job.

use super::settings::{Settings, Taken};
use super::{Project, UNSUPPORTED};
use crate::conf::Document;
use crate::diagnostic::Diagnostic;
use crate::job::draft::{Draft, Key, Part, SIZES};
use crate::job::{Role, VALUE};

/// TonY's memory for the application master and for a task, in MB.
const DEFAULT_MEMORY: i64 = 2048;

/// Settings of TonY's own processes, portal and history server.
const OWN_WORKINGS: &[&str] = &[
    "tony.am.startup-timeout",
    "tony.am.wait-client-signal-stop-timeout-sec",
    "tony.application.num-client-rm-connect-retries",
    "tony.application.security.enabled",
    "tony.application.type",
    "tony.container.registration.timeout",
    "tony.gpu-exec-path",
    "tony.history.*",
    "tony.horovod.*",
    "tony.http.*",
    "tony.https.*",
    "tony.keytab.*",
    "tony.portal.*",
    "tony.python-exec-path",
    "tony.secret.key",
    "tony.task.executor.execution.error-message-max-depth",
    "tony.task.executor.registry-timeout-sec",
    "tony.task.gpu-metrics.enabled",
    "tony.task.heartbeat-interval*",
    "tony.task.max-missed-heartbeats",
    "tony.task.metrics-interval*",
    "tony.version-info.*",
    "tony.*.jvm.opts",
];

/// What changes the job and has no counterpart here: the keys, their harmless values, and what to do.
#[rustfmt::skip]
const REFUSED: &[(&str, &[&str], &str)] = &[
    ("tony.application.framework", &["tensorflow", "pytorch", "standalone"], "tasks are set up for TensorFlow and PyTorch only"),
    ("tony.application.distributed-mode", &["GANG"], "tasks always start together: remove it"),
    ("tony.application.enable-preprocess", &["false"], "run that step as a job of its own"),
    ("tony.application.single-node", &["false"], "ask for one worker instead"),
    ("tony.application.*-stage", &[], "run each stage as a job of its own"),
    ("tony.*.depends-on", &[], "run each stage as a job of its own"),
    ("tony.application.dependency.*", &[], "the remaining tasks are stopped when the job is over: remove it"),
    ("tony.application.group.*", &[], "the remaining tasks are stopped when the job is over: remove it"),
    ("tony.*.placement-spec", &[], "only a node label can say where tasks run"),
    ("tony.docker.enabled", &["false"], "remove it, and pass YARN_CONTAINER_RUNTIME_TYPE=docker and YARN_CONTAINER_RUNTIME_DOCKER_IMAGE with --env"),
    ("tony.application.*-conf-path", &[], "remove it, and name the conf directory with --conf"),
    ("tony.other.namenodes", &[], "tasks get a token for the default file system only"),
    ("tony.application.tensorboard-log-dir", &[], "remove it, and pass --tensorboard=job"),
    ("tony.task.executor.execution-timeout-ms", &["0"], "limit the whole job with tony.application.timeout"),
    ("tony.worker.timeout", &["0"], "limit the whole job with tony.application.timeout"),
];

/// What is ignored with a warning, likewise.
#[rustfmt::skip]
const WARNED: &[(&str, &[&str], &str)] = &[
    ("tony.application.fail-on-worker-failure-enabled", &["true"], "a worker that fails always fails the job"),
    ("tony.docker.*", &[], "without tony.docker.enabled, TonY ignores it too"),
    ("tony.*.allocation-tags", &[], "only placement constraints read these tags"),
    ("tony.*.max-instances", &["-1"], "the queue's limits are what is checked"),
    ("tony.task.max-total-*", &["-1"], "the queue's limits are what is checked"),
    ("tony.application.hadoop.*", &[], "tasks use the Hadoop of the node that they run on"),
];

/// Reads a `tony.xml`.
pub fn read(document: Document, project: &dyn Project, draft: &mut Draft) {
    let Some(mut settings) = Settings::new(document, draft) else { return };
    if !settings.keys().iter().any(|key| key.starts_with("tony.")) {
        let message = format!(
            "{} is no tony.xml: it has no key that starts with `tony.`",
            settings.file.span.source().name()
        );
        let help =
            "JOB is a .toml file, an Azkaban .job file or a tony.xml; a scheduler file goes after --conf";
        return settings.draft.report(Diagnostic::new(&UNSUPPORTED, message).help(help));
    }
    settings.draft.set(Key::Name, "TensorFlowApplication", &settings.file);
    translate(&mut settings, project, false);
    settings.finish(&["tony.*"]);
}

/// Takes all `tony.` keys. `in_azkaban` also takes the older spellings of counts and sizes.
pub fn translate(settings: &mut Settings<'_>, project: &dyn Project, in_azkaban: bool) {
    settings.draft.default_to(DEFAULT_MEMORY, DEFAULT_MEMORY, 0);
    application(settings);
    for part in Part::all() {
        containers(settings, part, in_azkaban);
    }
    for role in Role::ALL.map(Some).into_iter().chain([None]) {
        let name = role.map_or("containers", Role::name);
        let key = format!("tony.{name}.command");
        // Azkaban leaves no `${name}` for the shell.
        if let Some(line) = if in_azkaban { settings.take(&key) } else { settings.take_shell_line(&key) } {
            settings.draft.set_command(role, bash(line.text), &line.at);
        }
        resources(settings, &format!("tony.{name}.resources"), project);
    }
    resources(settings, "tony.am.resources", project);
    variables(settings);
    endings(settings);
    settings.skip(OWN_WORKINGS);
    other_roles(settings);
    REFUSED.iter().for_each(|(pattern, harmless, help)| settings.refuse(pattern, harmless, help));
    WARNED.iter().for_each(|(pattern, harmless, help)| settings.warn(pattern, harmless, help));
}

/// TonY gives a command to bash as one line.
pub fn bash(line: String) -> Vec<String> {
    vec!["bash".to_owned(), "-c".to_owned(), line]
}

fn application(settings: &mut Settings<'_>) {
    settings.set(Key::Name, &["tony.application.name"]);
    settings.set(Key::Queue, &["tony.yarn.queue"]);
    settings.set(Key::Label, &["tony.application.node-label"]);
    settings.set(Key::Retries, &["tony.am.retry-count"]);
    if let Some(tags) = settings.take("tony.application.tags") {
        tags.items().for_each(|tag| settings.draft.set(Key::Tag, tag, &tags.at));
    }
    for (key, name) in [
        (Key::RunTimeout, "tony.application.timeout"),
        (Key::AllocationTimeout, "tony.container.allocation.timeout"),
    ] {
        let Some(limit) = settings.take(name) else { continue };
        match limit.text.parse::<i64>() {
            Ok(..=0) => {}
            Ok(milliseconds) => settings.draft.set(key, &format!("{milliseconds}ms"), &limit.at),
            Err(_) => settings.draft.report(
                limit.diagnostic(&VALUE, format!("`{}` is not a number of milliseconds", limit.text)),
            ),
        }
    }
}

fn containers(settings: &mut Settings<'_>, part: Part, in_azkaban: bool) {
    let name = part.name();
    let spellings = |what: &str, older: String| -> Vec<String> {
        [format!("tony.{name}.{what}")].into_iter().chain(in_azkaban.then_some(older)).collect()
    };
    if let Part::Tasks(role) = part {
        let older = if role == Role::Worker { "num_workers".to_owned() } else { format!("num_{name}") };
        settings.set(Key::Instances(role), &spellings("instances", older));
    }
    for (what, resource) in SIZES {
        settings.set(Key::Size(part, resource), &spellings(what, format!("{name}_{what}")));
    }
    settings.set(Key::LabelOf(part), &[format!("tony.{name}.node-label")]);
}

/// Files, as `path[::name][#archive]`. Those of one role go to all tasks.
fn resources(settings: &mut Settings<'_>, key: &str, project: &dyn Project) {
    let Some(list) = settings.take(key) else { return };
    for item in list.items() {
        let archive = item.rsplit_once('#').filter(|(_, mark)| mark.eq_ignore_ascii_case("archive"));
        let item = archive.map_or(item, |(item, _)| item);
        let (path, name) = item.split_once("::").map_or((item, None), |(path, name)| (path, Some(name)));
        let Some(entries) = project.list(path) else {
            settings.draft.attach(path, name, archive.is_some(), &list.at);
            continue;
        };
        // Of a directory, TonY ships the files at its top, each by itself.
        for file in entries.iter().filter(|entry| !entry.is_directory) {
            settings.draft.attach(
                &format!("{}/{}", path.trim_end_matches('/'), file.name),
                None,
                false,
                &list.at,
            );
        }
    }
}

fn variables(settings: &mut Settings<'_>) {
    // YARN's launch script expands what the first key holds; the second is laid over it as it is.
    for (key, is_expanded) in [("tony.containers.envs", true), ("tony.execution.envs", false)] {
        let Some(list) = settings.take_secret(key) else { continue };
        if is_expanded && (list.text.contains('$') || list.text.contains("{{")) {
            let message =
                format!("`{key}` refers to a variable of the node, and yarnfit passes values on as they are");
            let help = "export it at the start of the command, which bash reads";
            settings.draft.report(list.diagnostic(&UNSUPPORTED, message).help(help));
        }
        for item in list.items() {
            let (name, value) = item.split_once('=').unwrap_or((item, ""));
            settings.draft.set_env(None, name, value, &list.at);
        }
    }
}

/// Which roles are waited for, and whose failure ends the job, are fixed here.
fn endings(settings: &mut Settings<'_>) {
    let waited_for = ["chief", "worker"].as_slice();
    for (key, refused, help) in [
        (
            "tony.application.untracked.jobtypes",
            waited_for,
            "with a chief and a PS only the chief is waited for; otherwise workers are too",
        ),
        (
            "tony.application.sidecar.jobtypes",
            waited_for,
            "a chief or worker that fails always fails the job",
        ),
        (
            "tony.application.stop-on-failure-jobtypes",
            &["evaluator"],
            "an evaluator that fails never fails the job",
        ),
    ] {
        if let Some(list) = settings.take(key)
            && let Some(role) = list.items().find(|role| refused.contains(role))
        {
            let message = format!("`{key}` lists {role}, and yarnfit does not honour that");
            settings.draft.report(list.diagnostic(&UNSUPPORTED, message).help(format!("remove it: {help}")));
        }
    }
}

/// TonY makes a role of any word. TensorFlow knows four.
fn other_roles(settings: &mut Settings<'_>) {
    for key in settings.keys() {
        let Some(role) = key.strip_prefix("tony.").and_then(|rest| rest.strip_suffix(".instances")) else {
            continue;
        };
        if let Some(count) = settings.take(&key).filter(|count| count.text != "0") {
            settings.draft.report(unknown_role(role, &count));
        }
        if Part::named(role).is_none() {
            settings.skip(&[&format!("tony.{role}.*")]);
        }
    }
}

fn unknown_role(role: &str, count: &Taken) -> Diagnostic {
    let help = match crate::diagnostic::closest(role, Role::ALL.map(Role::name)) {
        Some(meant) => format!("did you mean `tony.{meant}.instances`?"),
        None if role == "tensorboard" => "remove it, and pass --tensorboard=job".to_owned(),
        None => "the roles are chief, worker, ps and evaluator".to_owned(),
    };
    count
        .diagnostic(&UNSUPPORTED, format!("`{}` asks for a role that yarnfit does not run", count.at.key))
        .help(help)
}
