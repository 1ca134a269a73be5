//! Finds a job's master and relays what it says. The back end is asked only while there is no link to it.

use std::sync::mpsc::Sender;
use std::thread;
use std::time::{Duration, Instant};

use super::{Input, Link, SharedJob, Update};
use crate::launch::{Secret, Whereabouts};

/// The shortest and the longest pause between two questions to the back end.
const POLLING: (Duration, Duration) = (Duration::from_millis(20), Duration::from_secs(1));
/// How long a master may be out of reach before the user is told. One that is ending is, for a moment.
const NOTEWORTHY_SILENCE: Duration = Duration::from_secs(5);

pub fn watch(job: &SharedJob, secret: &Secret, post: &Sender<Input>) {
    let tell = |input| _ = post.send(input);
    let note = |text| tell(Input::Update(Update::Note(text)));
    let mut since = Instant::now();
    let mut master_seen = None;
    let mut has_complained = false;
    loop {
        let whereabouts = job.lock().locate();
        match whereabouts {
            Err(failure) => return tell(Input::Lost(failure)),
            Ok(Whereabouts::Ended(status)) => return tell(Input::Ended(status)),
            Ok(Whereabouts::Queued(why)) => tell(Input::Queued(why)),
            Ok(Whereabouts::Master { address, tracking_url }) => {
                if master_seen.replace(address.clone()).as_ref() != Some(&address) {
                    since = Instant::now();
                    note(format!("tracking page: {tracking_url}"));
                }
                match Link::connect(&address, secret).map(|link| relay(link, &tell)) {
                    Ok(true) => return,
                    Ok(false) => since = Instant::now(),
                    Err(error) if since.elapsed() > NOTEWORTHY_SILENCE && !has_complained => {
                        has_complained = true;
                        tell(Input::Update(Update::Waiting(None)));
                        note(format!(
                            "no live output: cannot reach the application master at {address}: {error}"
                        ));
                    }
                    Err(_) => {}
                }
            }
        }
        thread::sleep((since.elapsed() / 50).clamp(POLLING.0, POLLING.1));
    }
}

/// Returns whether the job's end was heard, before the link broke.
fn relay(mut link: Link, tell: &impl Fn(Input)) -> bool {
    tell(Input::Link(Some(link.sender())));
    while let Ok(update) = link.next_update() {
        let is_last = matches!(&update, Update::Report(report) if report.status.state.is_final());
        tell(Input::Update(update));
        if is_last {
            return true;
        }
    }
    tell(Input::Link(None));
    false
}
