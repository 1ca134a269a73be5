//! Finding the active ResourceManager, and getting through to it.

use std::net::TcpListener;

use serde_json::json;

use super::server::{Response, recorded, serve, serve_tls};
use super::{QUESTIONS, fit, gist, manager, yarnfit};

const CA: &str = "--ca-cert testdata/rest/tls/ca.pem";

/// Answers `info` and `/conf` itself, and sends all else to the active one, if there is one.
fn standby(active: Option<String>) -> impl Fn(&str) -> Response {
    move |target| match &active {
        _ if target.ends_with("/info") => {
            recorded("3.4", target).edited(|info| info["clusterInfo"]["haState"] = json!("STANDBY"))
        }
        _ if target.starts_with("/conf") => recorded("3.4", target),
        Some(active) => Response::status(307).with("Location", format!("{active}{target}")),
        None => Response::status(307).with("Refresh", format!("3;url={target}")),
    }
}

#[track_caller]
fn assert_answers(source: &str) {
    let (job, expected) = QUESTIONS[0];
    let answer = fit(job, source);
    assert_eq!(gist(&answer), expected, "{answer:#}");
}

#[test]
fn the_site_files_lead_to_the_active_manager_past_a_frozen_one_and_a_standby() {
    let frozen = TcpListener::bind("127.0.0.1:0").unwrap();
    let addresses = [frozen.local_addr().unwrap().to_string(), serve(standby(None)), manager("3.4")];
    let mut site =
        "-D yarn.resourcemanager.ha.enabled=true -D yarn.resourcemanager.ha.rm-ids=0,1,2".to_owned();
    for (id, address) in addresses.iter().enumerate() {
        site += &format!(
            " -D yarn.resourcemanager.webapp.address.{id}={}",
            address.trim_start_matches("http://")
        );
    }
    assert_answers(&site);
}

#[test]
fn a_standby_is_followed_to_the_active_one_or_says_that_there_is_none() {
    assert_answers(&format!("--rm {}", serve(standby(Some(manager("3.4"))))));
    yarnfit(&format!("fit --rm {}", serve(standby(None)))).exits(2).says("no ResourceManager is active");
}

#[test]
fn an_address_is_taken_as_a_browser_shows_it() {
    let rm = manager("3.4");
    assert_answers(&format!("--rm {rm}/cluster/scheduler?openQueues=test#top"));
    assert_answers(&format!("--rm {}/", rm.trim_start_matches("http://")));
}

#[test]
fn https_needs_the_private_ca() {
    let rm = serve_tls(|target| recorded("3.4", target));
    assert_answers(&format!("--rm {rm} {CA}"));
    yarnfit(&format!("fit --rm {rm}")).exits(2).says("certificate").says("--ca-cert");
    yarnfit(&format!("fit --rm {rm} --ca-cert testdata/rest/README.md")).exits(2).says("no PEM certificate");
}

#[test]
fn https_is_not_left_for_plain_http() {
    let rm = serve_tls(standby(Some(manager("3.4"))));
    yarnfit(&format!("fit --rm {rm} {CA}")).exits(2).says("not encrypted");
}

#[test]
fn simple_authentication_is_given_the_callers_name() {
    let rm = serve(|target| match target.contains("user.name=") {
        true => recorded("3.4", target),
        false => Response::status(401).with("WWW-Authenticate", "PseudoAuth"),
    });
    assert_answers(&format!("--rm {rm}"));
}

#[test]
fn a_failure_names_the_address_without_its_password() {
    let rm = serve(|_| Response::ok("<html>Sign in</html>"));
    let ran = yarnfit(&format!("fit --rm {}", rm.replace("//", "//me:hunter2@")))
        .exits(2)
        .says(&rm)
        .says("--nodes");
    assert!(!ran.stderr.contains("hunter2"), "{ran:?}");
}

#[test]
fn another_scheduler_is_named() {
    let rm = serve(|target| match target.ends_with("/scheduler") {
        true => {
            Response::ok(json!({"scheduler": {"schedulerInfo": {"type": "fairScheduler", "rootQueue": {}}}}))
        }
        false => recorded("3.4", target),
    });
    yarnfit(&format!("fit --rm {rm}")).exits(2).says("runs fairScheduler");
}
