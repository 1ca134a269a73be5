//! Azkaban `.job` files. The TensorFlow dialects differ only in their keys, so one reader takes them all.

use std::sync::Arc;

use super::settings::{Settings, Taken};
use super::{AMBIGUOUS, IGNORED, Project, UNSUPPORTED, spark, tony};
use crate::conf::{Document, Property, properties};
use crate::diagnostic::{Findings, Source};
use crate::job::draft::{Draft, Key};

/// Keys for Azkaban itself: the flow, its mail, and the JVM of the client that it starts.
const OWN_WORKINGS: &[&str] = &[
    "dependencies",
    "condition",
    "retry.backoff",
    "*.emails",
    "azkaban.*",
    "flow.*",
    "job.notification.*",
    "env.*",
    "jar",
    "classpath",
    "jvm.args",
    "Xms",
    "Xmx",
    "obtain.*.token",
];

/// An unknown key that looks like one of these was meant to shape the job.
const SIZE_KEYS: &[&str] =
    &["tony.*", "num_*", "am_*", "ps_*", "worker_*", "chief_*", "evaluator_*", "executor-*", "driver-*"];

/// Keys in which a job's author names a queue that TonY does not read.
const OTHER_QUEUE_KEYS: &[&str] =
    &["queue", "hadoop-inject.mapred.job.queue.name", "hadoop-inject.mapreduce.job.queuename"];

/// Reads a `.job` file.
pub fn read(source: &Arc<Source>, project: &dyn Project, draft: &mut Draft) {
    let Some(mut settings) = Settings::new(document(source), draft) else { return };
    settings.warn("user.to.proxy", &[], "the job is submitted as you; `fit --user` asks for someone else");
    match settings.take("type") {
        Some(kind) if kind.text.eq_ignore_ascii_case("spark") => spark::translate(&mut settings, &kind),
        Some(kind) if !["tensorflowjob", "tonyjob"].contains(&&*kind.text.to_lowercase()) => {
            let message = format!("`type={}` is not a TensorFlow job", kind.text);
            let help = "the types are TensorFlowJob, TonyJob and spark";
            return settings.draft.report(kind.diagnostic(&UNSUPPORTED, message).help(help));
        }
        _ => tensorflow(&mut settings, project),
    }
    settings.skip(OWN_WORKINGS);
    settings.finish(SIZE_KEYS);
}

fn document(source: &Arc<Source>) -> Document {
    let mut findings = Findings::default();
    let property = |properties::Entry { key, value, key_span, value_span }| {
        Arc::new(Property { key: key.into(), value: Some(value), is_final: false, key_span, value_span })
    };
    let properties = properties::read(source, &mut findings).into_iter().map(property).collect();
    Document { source: source.clone(), properties, findings, ..Document::from_pairs("", [("", ""); 0]) }
}

fn tensorflow(settings: &mut Settings<'_>, project: &dyn Project) {
    settings.set(Key::Retries, &["retries"]);
    queue(settings);
    let has_tony_command = settings.has("tony.containers.command");
    tony::translate(settings, project, true);
    for key in settings.keys() {
        if let Some(name) = key.strip_prefix("worker_env.")
            && let Some(value) = settings.take_secret(&key)
        {
            settings.draft.set_env(None, name, &value.text, &value.at);
        }
    }
    let program = settings.take_any(&["executes", "task_command"]);
    if let Some(program) = program.as_ref().filter(|_| has_tony_command) {
        let message = format!("`{}` and `tony.containers.command` both give the command", program.at.key);
        settings.draft.report(program.diagnostic(&AMBIGUOUS, message).help("keep one of them"));
    }
    sources(settings, program.as_ref(), project);
    command(settings, program.as_ref());
    settings.refuse("hdfs_classpath", &[], "list those files in tony.containers.resources");
    settings.refuse("shell_env", &[], "write each variable as worker_env.NAME=value");
    settings.refuse("azkaban.*put.dataset", &[], "pass it on as worker_env.NAME=value");
}

fn queue(settings: &mut Settings<'_>) {
    let has_tony_queue = settings.has("tony.yarn.queue");
    let Some(queue) = settings.take_any(OTHER_QUEUE_KEYS) else { return };
    let message = if has_tony_queue {
        format!("`{}` is ignored: `tony.yarn.queue` names the queue", queue.at.key)
    } else {
        settings.draft.set(Key::Queue, &queue.text, &queue.at);
        format!("the job goes to the queue `{}`, although TonY ignores `{}`", queue.text, queue.at.key)
    };
    settings
        .draft
        .report(queue.diagnostic(&IGNORED, message).help("name the queue in tony.yarn.queue alone"));
}

/// Ships what `src_dir` holds, and the program if it lies beside the job file instead.
fn sources(settings: &mut Settings<'_>, program: Option<&Taken>, project: &dyn Project) {
    let given = settings.take("src_dir");
    let (directory, at) = given.as_ref().map_or(("src", &settings.file), |given| (&given.text, &given.at));
    let first_part =
        program.and_then(|program| program.text.trim_start_matches("./").split(['/', ' ']).next());
    let draft = &mut *settings.draft;
    match project.list(directory) {
        Some(entries) => entries.iter().for_each(|entry| {
            draft.attach(&format!("{}/{}", directory.trim_end_matches('/'), entry.name), None, false, at);
        }),
        // `submit` then says that it is missing.
        None if given.is_some() => drop(draft.attach(directory, None, false, at)),
        None => {}
    }
    let is_beside =
        |name: &&str| project.list(".").is_some_and(|all| all.iter().any(|entry| entry.name == **name));
    if let Some(name) = first_part.filter(|name| !draft.has_attachment(name)).filter(is_beside) {
        draft.attach(name, None, false, at);
    }
}

/// `[python_binary_path] executes [task_params]`, with what `archive` holds in the working directory.
fn command(settings: &mut Settings<'_>, program: Option<&Taken>) {
    let python = interpreter(settings);
    let archive =
        settings.take("archive").map(|archive| settings.draft.attach(&archive.text, None, true, &archive.at));
    let Some(program) = program else {
        return settings.refuse("task_params", &[], "give the program in `executes`");
    };
    let parameters = settings.take("task_params").map(|parameters| format!(" {}", parameters.text));
    let line = format!("{}{}", program.text, parameters.unwrap_or_default());
    settings.draft.set_command(None, words(&line, python.as_deref(), archive.as_deref()), &program.at);
}

fn words(line: &str, python: Option<&str>, archive: Option<&str>) -> Vec<String> {
    let is_script = line.split(' ').next().is_some_and(|program| program.ends_with(".py"));
    let needs_no_shell = line.chars().all(|c| c.is_alphanumeric() || " _-./:,=@%+".contains(c));
    if is_script && needs_no_shell && archive.is_none() {
        // The launcher puts the interpreter before it, so `--python` can choose another.
        return line.split_whitespace().map(str::to_owned).collect();
    }
    // An archive is unpacked under a name, and the program expects its content at the top.
    let links = archive
        .and_then(|name| shlex::try_quote(name).ok())
        .map(|name| format!("ln -s ./{name}/* . 2>/dev/null; "));
    let python = python.or(is_script.then_some("python3")).map(|python| format!("{python} "));
    tony::bash(format!("{}{}{line}", links.unwrap_or_default(), python.unwrap_or_default()))
}

fn interpreter(settings: &mut Settings<'_>) -> Option<String> {
    let venv = settings
        .take("python_venv")
        .map(|venv| settings.draft.attach(&venv.text, Some("venv"), true, &venv.at));
    let Taken { text, at, .. } = settings.take("python_binary_path")?;
    let python = match venv {
        Some(venv) if !text.starts_with('/') => format!("{venv}/{text}"),
        _ => text,
    };
    settings.draft.set(Key::Python, &python, &at);
    Some(python)
}
