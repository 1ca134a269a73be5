//! An Azkaban job of `type=spark`, as far as YARN sees it: a driver in the application master's container,
//! and executors that TensorFlow on Spark needs all at once.

use super::SPARK;
use super::settings::{Settings, Taken};
use crate::job::draft::{Key, Part};
use crate::job::size::parse_memory;
use crate::job::{Role, VALUE};
use crate::resource::{MEMORY, VCORES};

/// Spark's heap for the driver and for an executor, in MB.
const DEFAULT_HEAP: i64 = 1024;
/// The least that Spark adds to a heap, in MB.
const LEAST_OVERHEAD: i64 = 384;
const DEFAULT_EXECUTORS: u32 = 2;

/// What changes the containers and is not modelled, each with its harmless values.
const REFUSED: &[(&str, &[&str])] = &[
    ("master", &["yarn", "yarn-cluster"]),
    ("conf.spark.master", &["yarn", "yarn-cluster"]),
    ("deploy-mode", &["cluster"]),
    ("conf.spark.submit.deployMode", &["cluster"]),
    ("properties-file", &[]),
    ("conf.spark.dynamicAllocation.enabled", &["false"]),
    ("conf.spark.*.memoryOverheadFactor", &["0.1", "0.10"]),
    ("conf.spark.*.minMemoryOverhead", &["384m"]),
    ("conf.spark.executor.pyspark.memory", &[]),
    ("conf.spark.memory.offHeap.enabled", &["false"]),
    ("conf.spark.driver.resource.*", &[]),
    ("conf.spark.executor.resource.*", &[]),
    ("conf.spark.yarn.driver.resource.*", &[]),
    ("conf.spark.yarn.executor.resource.*", &[]),
];

/// What says only what the containers run.
const NO_SIZES: &[&str] = &[
    "conf.*",
    "flag.*",
    "execution-jar",
    "class",
    "params",
    "jars",
    "packages",
    "py-files",
    "files",
    "archives",
    "driver-java-options",
    "driver-*-path",
    "spark-version",
    "retries",
];

/// Takes the keys of a Spark job. `kind` is its `type`.
pub fn translate(settings: &mut Settings<'_>, kind: &Taken) {
    let message = "this is a Spark job, which only spark-submit can launch";
    settings.draft.disown(
        kind.diagnostic(&SPARK, message).help("`yarnfit fit` tells whether its driver and executors fit"),
    );
    settings.draft.default_to(0, 0, DEFAULT_EXECUTORS);
    for (key, flag, setting) in [
        (Key::Name, "name", "app.name"),
        (Key::Queue, "queue", "yarn.queue"),
        (Key::Instances(Role::Worker), "num-executors", "executor.instances"),
    ] {
        if let Some(taken) = flag_or_setting(settings, flag, setting) {
            settings.draft.set(key, &taken.text, &taken.at);
        }
    }
    settings.set(Key::Priority, &["conf.spark.yarn.priority"]);
    settings.set(Key::LabelOf(Part::Am), &["conf.spark.yarn.am.nodeLabelExpression"]);
    settings.set(Key::LabelOf(Part::Tasks(Role::Worker)), &["conf.spark.yarn.executor.nodeLabelExpression"]);
    container(settings, Part::Am, "driver");
    container(settings, Part::Tasks(Role::Worker), "executor");
    for (pattern, harmless) in REFUSED {
        settings.refuse(pattern, harmless, "remove it, or give the containers' sizes with flags alone");
    }
    settings.skip(NO_SIZES);
}

fn container(settings: &mut Settings<'_>, part: Part, name: &str) {
    if let Some(cores) = flag_or_setting(settings, &format!("{name}-cores"), &format!("{name}.cores")) {
        settings.draft.set(Key::Size(part, VCORES), &cores.text, &cores.at);
    }
    let heap = flag_or_setting(settings, &format!("{name}-memory"), &format!("{name}.memory"));
    let heap = megabytes(settings, heap).unwrap_or(DEFAULT_HEAP);
    let overhead =
        settings.take_any(&["", "yarn."].map(|old| format!("conf.spark.{old}{name}.memoryOverhead")));
    let overhead = megabytes(settings, overhead).unwrap_or((heap / 10).max(LEAST_OVERHEAD));
    settings.draft.set(
        Key::Size(part, MEMORY),
        &format!("{}m", heap.saturating_add(overhead)),
        &settings.file,
    );
}

/// As in spark-submit, a flag wins over the setting that it stands for.
fn flag_or_setting(settings: &mut Settings<'_>, flag: &str, setting: &str) -> Option<Taken> {
    let setting = settings.take(&format!("conf.spark.{setting}"));
    settings.take(flag).or(setting)
}

fn megabytes(settings: &mut Settings<'_>, size: Option<Taken>) -> Option<i64> {
    let size = size?;
    parse_memory(&size.text).map_err(|message| settings.draft.report(size.diagnostic(&VALUE, message))).ok()
}
