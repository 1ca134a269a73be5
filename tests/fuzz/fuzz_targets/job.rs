//! A job file in any format, and each of its lines as a size, a count and a time.
#![no_main]

use std::path::Path;

use yarnfit::diagnostic::Error;
use yarnfit::import::{Format, Listed, Project};
use yarnfit::job::draft::{Draft, Resolved};
use yarnfit::job::file::to_toml;
use yarnfit::job::size::{parse_count, parse_memory, parse_time};
use yarnfit::queue::Scheduler;
use yarnfit_fuzz::{EXAMPLE, plan, render, small_cluster, version_for};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for line in String::from_utf8_lossy(bytes).lines() {
        assert!(parse_memory(line).unwrap_or(0) >= 0);
        assert!((0..=100).contains(&parse_count(line, 100).unwrap_or(0)));
        let _ = parse_time(line);
    }
    match read(Format::of(Path::new("-"), bytes), bytes) {
        Ok(Resolved { job, remarks, .. }) => {
            render(&remarks);
            let written = to_toml(&job);
            let again = read(Format::Toml, written.as_bytes())
                .unwrap_or_else(|error| panic!("{error} in\n{written}"));
            assert_eq!(again.job, job, "an imported job does not read back from\n{written}");
            plan(&Scheduler::start(&EXAMPLE, version_for(bytes)).0, &small_cluster(), &job);
        }
        Err(Error::Invalid(diagnostics)) => render(&diagnostics),
        Err(Error::Failed(_)) => {}
    }
});

fn read(format: Format, bytes: &[u8]) -> Result<Resolved, Error> {
    let mut draft = Draft::new(Path::new(""));
    format.read("input", bytes, &OneScript, &mut draft);
    draft.finish()
}

/// A project whose every directory holds `train.py`.
struct OneScript;

impl Project for OneScript {
    fn list(&self, _path: &str) -> Option<Vec<Listed>> {
        Some(vec![Listed { name: "train.py".to_owned(), is_directory: false }])
    }
}
