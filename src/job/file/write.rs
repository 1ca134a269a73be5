//! Writes a job as a job file.

use std::time::Duration;

use toml::Value;

use crate::job::draft::SIZES;
use crate::job::{Env, Job, Options, Request, Role, TensorBoard};
use crate::resource::{MEMORY, VCORES};

/// A job file that reads back as `job`. It holds the values of the job's variables.
pub fn to_toml(job: &Job) -> String {
    let mut file = File::default();
    file.put("name", Some(&*job.name));
    file.put("queue", Some(&*job.queue));
    file.list("command", &job.command);
    file.list("files", &job.files);
    file.list("archives", &job.archives);
    file.env(&job.env);
    file.options(&job.options);
    file.0 += "\n[am]\n";
    file.request(&job.am);
    for (role, spec) in &job.roles {
        file.0 += &format!("\n[{role}]\n");
        file.put("instances", Some(spec.instances));
        file.request(&spec.request);
        file.list("command", &spec.command);
        file.env(&spec.env);
    }
    if job.instances(Role::Worker) == 0 {
        file.0 += "\n[worker]\ninstances = 0\n";
    }
    file.0
}

#[derive(Default)]
struct File(String);

impl File {
    fn options(&mut self, options: &Options) {
        let time = |time: Option<Duration>| time.map(|time| humantime::format_duration(time).to_string());
        self.put("allocation_timeout", time(options.allocation_timeout));
        self.put("wait_timeout", time(options.wait_timeout));
        self.put("run_timeout", time(options.run_timeout));
        self.put("retries", Some(options.retries).filter(|&retries| retries > 0));
        self.put("priority", options.priority);
        self.list("tags", &options.tags);
        self.put("output", options.output.as_deref());
        self.put(
            "tensorboard",
            options.tensorboard.map(|place| if place == TensorBoard::Job { "job" } else { "workers" }),
        );
        self.put("python", options.python.as_deref());
        self.list("python_path", &options.python_path);
        self.put("protocol", options.protocol.as_deref());
        self.put("port_range", options.port_range.map(|(first, last)| format!("{first}-{last}")));
        self.put("debug", options.debug.then_some(true));
    }

    fn request(&mut self, Request { size, label }: &Request) {
        for &(key, resource) in SIZES {
            match size.get(resource) {
                mb if resource == MEMORY && mb % 1024 == 0 => self.put(key, Some(format!("{}g", mb / 1024))),
                mb if resource == MEMORY => self.put(key, Some(format!("{mb}m"))),
                amount => self.put(key, (amount > 0 || resource == VCORES).then_some(amount)),
            }
        }
        self.put("label", label.as_deref());
        self.table(
            "resources",
            size.iter().filter(|&(name, _)| SIZES.iter().all(|&(_, known)| known != name)),
        );
    }

    fn env(&mut self, env: &Env) {
        self.table("env", env.0.iter().map(|(name, value)| (&**name, &**value)));
    }

    fn table<'a>(&mut self, key: &str, entries: impl Iterator<Item = (&'a str, impl Into<Value>)>) {
        let table: toml::Table = entries.map(|(name, value)| (name.to_owned(), value.into())).collect();
        self.put(key, (!table.is_empty()).then_some(table));
    }

    fn list(&mut self, key: &str, items: &[impl ToString]) {
        self.put(key, (!items.is_empty()).then(|| items.iter().map(ToString::to_string).collect::<Vec<_>>()));
    }

    fn put(&mut self, key: &str, value: Option<impl Into<Value>>) {
        if let Some(value) = value {
            self.0 += &format!("{key} = {}\n", value.into());
        }
    }
}
