//! Check YARN capacity-scheduler files, tell whether a job fits a queue, and launch it with no JVM.
//!
//! Bad input is a [`Diagnostic`](diagnostic::Diagnostic), "does not fit" is a [`Verdict`](fit::Verdict), and
//! only a failing environment is an `Err`. [`load`] reads conf directories, job files and snapshots from disk;
//! [`queue::capacity`] is the parser of capacity vectors.
//!
//! # Validate
//!
//! ```
//! use yarnfit::conf::{ConfSet, NoFiles};
//! use yarnfit::version::Version;
//!
//! let xml = r#"<configuration>
//!   <property name="yarn.scheduler.capacity.root.queues" value="default,test"/>
//!   <property name="yarn.scheduler.capacity.root.default.capacity" value="60"/>
//!   <property name="yarn.scheduler.capacity.root.test.capacity" value="50"/>
//! </configuration>"#;
//! let files = ConfSet::read("capacity-scheduler.xml", xml.as_bytes(), &NoFiles);
//!
//! let findings = yarnfit::lint::validate(&files, Version::V3_4, None);
//! let error = &findings.diagnostics[0];
//! assert_eq!(error.rule.name, "children-sum");
//! assert_eq!(error.place.as_ref().map(|place| place.span.start().line), Some(4));
//! ```
//!
//! # Fit
//!
//! ```
//! use yarnfit::cluster::{Cluster, Node};
//! use yarnfit::conf::{ConfSet, NoFiles};
//! use yarnfit::fit::{Limit, Verdict, fit};
//! use yarnfit::job::{Job, Role, RoleSpec};
//! use yarnfit::queue::{Scheduler, User};
//! use yarnfit::resource::Amounts;
//! use yarnfit::version::Version;
//!
//! let settings = "yarn.scheduler.capacity.root.queues=default,test
//!                 yarn.scheduler.capacity.root.default.capacity=75
//!                 yarn.scheduler.capacity.root.test.capacity=25";
//! let files = ConfSet::read("settings", settings.as_bytes(), &NoFiles);
//! let (scheduler, findings) = Scheduler::start(&files, Version::V3_4);
//! assert!(!findings.has_errors());
//!
//! let cluster = Cluster { nodes: vec![Node::new(4, Amounts::new(16_384, 8))], ..Cluster::default() };
//! let user = User { name: "alice".into(), groups: Vec::new() };
//! let workers = RoleSpec { instances: 12, ..RoleSpec::default() };
//! let job = Job { queue: "test".into(), roles: [(Role::Worker, workers)].into(), ..Job::default() };
//!
//! let answer = fit(&scheduler, Some(&cluster), &job, &user);
//! assert_eq!((answer.verdict, answer.reasons[0].limit), (Verdict::Never, Limit::UserLimit));
//! let remedies = yarnfit::remedy::remedies(&scheduler, Some(&cluster), &job, &user, &answer);
//! assert_eq!(remedies[0].message, "with 8 workers");
//! ```
//!
//! # Submit
//!
//! This runs the job on this machine. For YARN, stage it with [`launch::yarn::Staged`] instead, and give the
//! manifest the plan of `fit`'s answer.
//!
//! ```standalone_crate
//! use yarnfit::coordinator::State;
//! use yarnfit::job::{Job, Plan};
//! use yarnfit::launch::client::Follower;
//! use yarnfit::launch::{self, Manifest, local};
//!
//! // This program is also the job's master and its tasks' wrapper.
//! launch::serve();
//!
//! let output = tempfile::tempdir()?;
//! let mut job = Job { command: vec!["printenv".into(), "TF_CONFIG".into()], ..Job::default() };
//! job.options.output = Some(output.path().display().to_string());
//! let mut manifest = Manifest::new(job.clone(), Plan::unordered(&job))?;
//!
//! let staged = local::stage(&mut manifest)?;
//! let outcome = Follower::new()?.follow(staged.submit()?, &manifest, false);
//! assert_eq!(outcome.report.status.state, State::Succeeded);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each module uses only the ones listed before it; blank lines keep rustfmt from sorting them.
// Down to `report` there are no sockets, files, clock, environment or printing.
pub mod diagnostic;

pub mod version;

pub mod resource;

pub mod conf;

pub mod cluster;

pub mod queue;

pub mod job;

pub mod import;

pub mod lint;

pub mod fit;

pub mod diff;
pub mod remedy;

pub mod coordinator;

pub mod report;

pub mod load;

pub mod yarn;

pub mod stage;

pub mod launch;

#[doc(hidden)]
pub mod cli;
