//! Inputs drawn from a seed: `YARNFIT_BENCH_SEED`, or 1.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use yarnfit::cluster::{Cluster, Node, Usage};
use yarnfit::conf::PREFIX;
use yarnfit::resource::{Amounts, Calculator, GPU};

/// Who submits the jobs.
pub const USER: &str = "alice";

/// Jobs of 1,000 containers for [`Queues::busy_cluster`], with a name for each.
pub fn large_jobs() -> [(&'static str, String); 4] {
    let job = |queue: &str, worker: &str| {
        let roles = format!("[worker]\ninstances = 949\n{worker}\n[ps]\ninstances = 50\nmemory = '16g'");
        format!("queue = '{queue}'\ncommand = ['true']\n{roles}\n")
    };
    [
        ("with room to spare", job("root.train", "memory = '24g'\nvcores = 4\ngpus = 1")),
        ("over a user limit", job("root.small", "memory = '24g'\nvcores = 4\ngpus = 1")),
        ("short of free nodes", job("root.train", "memory = '400g'\nvcores = 32\ngpus = 4")),
        ("short of large nodes", job("root.train", "memory = '600g'\nvcores = 16\ngpus = 1")),
    ]
}

/// A job of six containers.
pub const SMALL_JOB: &str = "queue = 'root.train'\ncommand = ['true']\n\
    [worker]\ninstances = 4\nmemory = '8g'\ngpus = 1\n[ps]\nmemory = '4g'\n";

fn rng(stream: u64) -> Rng {
    let seed = std::env::var("YARNFIT_BENCH_SEED").map_or(1, |seed| seed.parse::<u64>().expect("a number"));
    Rng::with_seed(seed << 8 | stream)
}

/// A scheduler file with five properties for each queue.
#[derive(Clone)]
pub struct Queues {
    settings: Vec<(String, String)>,
    leaves: Vec<String>,
}

impl Queues {
    /// `root.train`, `root.small`, and the rest of `count` in a random tree under `root.teams`.
    pub fn new(count: usize) -> Self {
        let mut queues = Self { settings: Vec::new(), leaves: Vec::new() };
        queues.set("", "resource-calculator", Calculator::Dominant.class());
        queues.set("", "maximum-applications", 100_000_000);
        queues.set("root", "queues", "train,small,teams");
        for (path, capacity, factor) in [("root.train", 38, 3), ("root.small", 2, 1)] {
            queues.set(path, "capacity", capacity);
            queues.set(path, "user-limit-factor", factor);
            queues.leaves.push(path.to_owned());
        }
        queues.grow(&mut rng(1), "root.teams", 60.0, count - 3);
        queues
    }

    /// Adds `size` queues: the one at `path` and its descendants.
    fn grow(&mut self, rng: &mut Rng, path: &str, capacity: f64, size: usize) {
        self.set(path, "capacity", capacity);
        self.set(path, "maximum-capacity", rng.u32(capacity.ceil() as u32..=100));
        self.set(path, "acl_submit_applications", format!("{USER},user{} group{}", rng.u8(..), rng.u8(..)));
        self.set(path, "maximum-am-resource-percent", f64::from(rng.u8(1..=5)) / 10.0);
        if size == 1 {
            self.set(path, "user-limit-factor", rng.u8(1..=8));
            self.leaves.push(path.to_owned());
            return;
        }
        let width = rng.usize(8..=24).min(size - 1);
        let names: Vec<_> = (0..width).map(|index| format!("{}{index}", word(rng))).collect();
        self.set(path, "queues", names.join(","));
        let (tenths, sizes) = (split(rng, 1000, width), split(rng, size - 1, width));
        for ((name, tenths), size) in names.iter().zip(tenths).zip(sizes) {
            self.grow(rng, &format!("{path}.{name}"), tenths as f64 / 10.0, size);
        }
    }

    fn set(&mut self, path: &str, key: &str, value: impl ToString) {
        let dot = if path.is_empty() { "" } else { "." };
        self.settings.push((format!("{PREFIX}{path}{dot}{key}"), value.to_string()));
    }

    /// The same with a mistake in every queue: a wrong sum, a bad number, a bad vector or a misspelt key.
    pub fn broken(mut self) -> Self {
        let mut rng = rng(2);
        for (key, value) in self.settings.iter_mut().filter(|(key, _)| key.ends_with(".capacity")) {
            match rng.u8(..4) {
                0 => *value = "99".to_owned(),
                1 => value.push('%'),
                2 => *value = "[memory=1.5Gi,vcores=4]".to_owned(),
                _ => key.replace_range(key.len() - 3.., "ty"),
            }
        }
        self
    }

    /// The same with capacity moved from one top queue to another, which changes most guarantees.
    pub fn rebalanced(mut self) -> Self {
        for (queue, capacity) in [("train", "48"), ("teams", "50")] {
            let key = format!("{PREFIX}root.{queue}.capacity");
            self.settings.iter_mut().find(|setting| setting.0 == key).unwrap().1 = capacity.to_owned();
        }
        self
    }

    /// Writes a conf directory, and returns it.
    pub fn write(&self, directory: &Path) -> PathBuf {
        let site = [
            ("yarn.resource-types", GPU),
            ("yarn.scheduler.maximum-allocation-mb", "1048576"),
            ("yarn.scheduler.maximum-allocation-vcores", "128"),
        ];
        fs::create_dir_all(directory).unwrap();
        fs::write(directory.join("capacity-scheduler.xml"), xml(&self.settings)).unwrap();
        fs::write(directory.join("yarn-site.xml"), xml(&site)).unwrap();
        directory.to_owned()
    }

    /// Nodes of six sizes, each with up to eight containers of 200 users in these queues.
    pub fn busy_cluster(&self, count: usize) -> Cluster {
        const SIZES: [(i64, i64, i64); 6] =
            [(64, 16, 0), (128, 32, 0), (256, 48, 2), (384, 64, 4), (512, 96, 8), (1024, 128, 8)];
        let mut rng = rng(3);
        let new_user = |index| Usage {
            queue: rng.choice(&self.leaves).unwrap().clone(),
            user: format!("user{index}"),
            applications: 1,
            ..Usage::default()
        };
        let mut usage: Vec<_> = (0..200).map(new_user).collect();
        let mut nodes = Vec::new();
        for _ in 0..count {
            let (gibibytes, vcores, gpus) = rng.choice(SIZES).unwrap();
            let mut node = Node::new(1, Amounts::new(gibibytes * 1024, vcores).with(GPU, gpus));
            for _ in 0..rng.u8(..=8) {
                let size = Amounts::new(rng.i64(1..=gibibytes / 8) * 1024, rng.i64(1..=vcores / 8))
                    .with(GPU, i64::from(node.used.get(GPU) < gpus && rng.bool()));
                node.used.add(&size, 1);
                usage[rng.usize(..200)].used.add(&size, 1);
            }
            nodes.push(node);
        }
        usage.retain(|row| !row.used.is_zero());
        usage.iter_mut().for_each(|row| row.am_used = Amounts::new(1024, 1));
        Cluster { nodes, usage: Some(usage), ..Cluster::default() }
    }
}

fn word(rng: &mut Rng) -> String {
    (0..rng.u8(3..=8)).map(|_| rng.lowercase()).collect()
}

/// Numbers above zero that add up to `total`, none far from the mean.
fn split(rng: &mut Rng, total: usize, parts: usize) -> Vec<usize> {
    let mut sizes = vec![1; parts];
    (parts..total).for_each(|_| sizes[rng.usize(..parts)] += 1);
    sizes
}

fn xml(settings: &[(impl AsRef<str>, impl AsRef<str>)]) -> String {
    let mut text = "<?xml version=\"1.0\"?>\n<configuration>\n".to_owned();
    for (key, value) in settings {
        let (key, value) = (key.as_ref(), value.as_ref());
        text.extend([
            "  <property>\n    <name>",
            key,
            "</name>\n    <value>",
            value,
            "</value>\n  </property>\n",
        ]);
    }
    text + "</configuration>\n"
}
