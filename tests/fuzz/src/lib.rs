//! What the fuzz targets share.

use std::sync::{Arc, LazyLock};

use yarnfit::cluster::{Cluster, Node};
use yarnfit::conf::{ConfSet, Document, NoFiles};
use yarnfit::diagnostic::Diagnostic;
use yarnfit::fit::fit;
use yarnfit::job::Job;
use yarnfit::queue::{Scheduler, User};
use yarnfit::remedy::remedies;
use yarnfit::report::diagnostics::{github, human, json, sarif};
use yarnfit::resource::{Amounts, GPU};
use yarnfit::version::Version;

/// The example conf directory.
pub static EXAMPLE: LazyLock<ConfSet> = LazyLock::new(|| {
    let read = |name, bytes: &[u8]| Document::from_xml(name, bytes, &NoFiles);
    let scheduler = include_bytes!("../../../testdata/example/conf/capacity-scheduler.xml");
    let site = include_bytes!("../../../testdata/example/conf/yarn-site.xml");
    let types = include_bytes!("../../../testdata/example/conf/resource-types.xml");
    ConfSet {
        yarn_site: Some(Arc::new(read("yarn-site.xml", site))),
        resource_types: Some(Arc::new(read("resource-types.xml", types))),
        ..ConfSet::new(read("capacity-scheduler.xml", scheduler))
    }
});

/// Taken from the length, so that every input stays a plain file.
pub fn version_for(input: &[u8]) -> Version {
    Version::ALL[input.len() % Version::ALL.len()]
}

/// Two plain nodes, and one with a label.
pub fn small_cluster() -> Cluster {
    let size = Amounts::new(32768, 16).with(GPU, 4);
    let labelled = Node { label: "gpu".to_owned(), ..Node::new(1, size.clone()) };
    Cluster { nodes: vec![Node::new(2, size), labelled], ..Cluster::default() }
}

/// Asks whether the job fits, and what would.
pub fn plan(scheduler: &Scheduler, cluster: &Cluster, job: &Job) {
    let user = User { name: "alice".to_owned(), groups: vec!["ml".to_owned()] };
    let answer = fit(scheduler, Some(cluster), job, &user);
    assert!(answer.verdict.is_yes() || !answer.reasons.is_empty(), "a no without a reason");
    remedies(scheduler, Some(cluster), job, &user, &answer);
}

/// Renders diagnostics in every format.
pub fn render(diagnostics: &[Diagnostic]) {
    assert_fit_for_a_terminal(&human(diagnostics));
    assert_fit_for_a_terminal(&github(diagnostics));
    json(diagnostics);
    serde_json::to_string(&sarif(diagnostics, serde_json::Value::Null)).unwrap();
}

/// No control character but line breaks, tabs and the escapes that set colours.
pub fn assert_fit_for_a_terminal(text: &str) {
    let sets_colour = |rest: &str| {
        let after =
            |codes: &str| codes.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m');
        rest.strip_prefix("\x1b[").is_some_and(after)
    };
    for (at, control) in text.match_indices(char::is_control) {
        assert!(matches!(control, "\n" | "\t") || sets_colour(&text[at..]), "{control:?} in {text:?}");
    }
}
