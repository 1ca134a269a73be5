//! What crosses the channel to and from the application master: a cluster spec, or the body of a frame.
#![no_main]

use yarnfit::coordinator::News;
use yarnfit::job::Job;
use yarnfit::job::spec::{ClusterSpec, TaskId};
use yarnfit::launch::client::{Update, tagged};
use yarnfit::launch::summary::summary;
use yarnfit_fuzz::assert_fit_for_a_terminal;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(spec) = ClusterSpec::from_json(text).or_else(|_| ClusterSpec::from_base64(text)) {
        if let Ok(json) = spec.to_json() {
            assert_eq!(ClusterSpec::from_json(&json).unwrap().to_json().unwrap(), json);
        }
        if let Some(chief) = spec.chief() {
            let _ = spec.seen_by(chief).tf_config(chief, None);
        }
    }
    if let Ok(task) = text.parse::<TaskId>() {
        assert_eq!(task.to_string().parse::<TaskId>().ok(), Some(task));
    }
    let _ = serde_json::from_str::<News>(text);
    match serde_json::from_str(text) {
        Ok(Update::Output(task, _, lines)) => assert_fit_for_a_terminal(&tagged(task, &lines)),
        Ok(Update::Report(report)) => assert_fit_for_a_terminal(&summary(&report, &Job::default())),
        _ => {}
    }
});
