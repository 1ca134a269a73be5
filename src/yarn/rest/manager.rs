//! Finds the active ResourceManager, and asks it for JSON.

use std::sync::mpsc;
use std::thread;

use serde::de::DeserializeOwned;
use url::Url;

use super::replies::{Info, InfoReply, Properties};
use super::web::{Web, cannot_get, parse_url, shown};
use crate::diagnostic::Failure;

/// The largest reply that we read. A node takes about 2.5 KB, and a queue about 12 KB.
const MAX_REPLY_BYTES: u64 = 256 << 20;

/// A ResourceManager that answered.
pub(super) struct Manager {
    web: Web,
    base: Url,
}

/// What a ResourceManager says of a key of its site files.
pub(super) enum SiteValue {
    Set(String),
    Unset,
    /// It shows its settings only to administrators.
    Withheld,
}

impl Manager {
    /// The first of `addresses` to say that it is active. Failing that a standby, which will redirect us.
    pub fn active(web: &Web, addresses: &[String]) -> Result<(Self, Info), Failure> {
        let (sender, answers) = mpsc::channel();
        for address in addresses {
            let (manager, sender) = (Self { web: web.clone(), base: base(address)? }, sender.clone());
            // Not joined: one that is frozen must not hold up an answer from the other.
            thread::spawn(move || {
                sender.send(manager.get::<InfoReply>("info").map(|it| (manager, it.cluster_info))).ok()
            });
        }
        drop(sender);
        let (mut standby, mut failures) = (None, Vec::new());
        for answer in answers {
            match answer {
                Ok((manager, info)) if info.ha_state == "ACTIVE" => return Ok((manager, info)),
                Ok(other) => standby = Some(other),
                Err(failure) => failures.push(failure),
            }
        }
        standby.ok_or_else(|| {
            let causes: Vec<&str> = failures.iter().map(|failure| &*failure.message).collect();
            let help = failures.first().map_or("give one with --rm", |failure| &failure.help);
            Failure::new(format!("no ResourceManager answers: {}", causes.join("; ")), help)
        })
    }

    /// Its address, fit to be shown.
    pub fn name(&self) -> String {
        shown(&self.base)
    }

    /// A resource below `/ws/v1/cluster`.
    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        let url = self.url(&format!("ws/v1/cluster/{path}"));
        self.fetch(&url)?.map_err(|status| {
            let (cause, help) = match status {
                307 => ("no ResourceManager is active", "try again once the failover is over"),
                401 | 403 => {
                    ("it does not let us in", "run kinit, or ask the cluster's administrator for access")
                }
                _ => (
                    "this is not a ResourceManager's answer",
                    "give its web address, such as http://HOST:8088",
                ),
            };
            cannot_get(&url, format!("{cause} (HTTP {status})"), help)
        })
    }

    /// The same, for one that some versions lack or keep to administrators.
    pub fn get_optional<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, Failure> {
        Ok(self.fetch(&self.url(&format!("ws/v1/cluster/{path}")))?.ok())
    }

    /// One key of its site files. Keys are asked for by name, so that no secret of theirs ever travels.
    pub fn site_value(&self, key: &str) -> Result<SiteValue, Failure> {
        let mut url = self.url("conf");
        url.query_pairs_mut().append_pair("name", key);
        Ok(match self.fetch::<Properties>(&url)? {
            Ok(found) => {
                found.property.first().map_or(SiteValue::Withheld, |it| SiteValue::Set(it.value.clone()))
            }
            Err(404) => SiteValue::Unset,
            Err(_) => SiteValue::Withheld,
        })
    }

    fn url(&self, path: &str) -> Url {
        let (path, query) = path.split_once('?').map_or((path, None), |(path, query)| (path, Some(query)));
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        url.set_query(query);
        url
    }

    /// The inner error is a status other than 200.
    fn fetch<T: DeserializeOwned>(&self, url: &Url) -> Result<Result<T, u16>, Failure> {
        let reply = self.web.get_as(url.as_str(), "application/json")?;
        if reply.status != 200 {
            return Ok(Err(reply.status));
        }
        let body = reply.bytes(MAX_REPLY_BYTES).map_err(|error| cannot_get(url, error, "try again"))?;
        serde_json::from_slice(&body).map(Ok).map_err(|error| {
            let cause = format!("the reply is not that of a Hadoop 3 ResourceManager: {error}");
            cannot_get(url, cause, "give its web address, such as http://HOST:8088")
        })
    }
}

/// The root of the web server, also from the address of one of its pages.
fn base(address: &str) -> Result<Url, Failure> {
    let mut url = parse_url(address)?;
    let parts: Vec<&str> = url.path().split('/').collect();
    let page = parts.iter().position(|part| ["ws", "cluster", "ui2"].contains(part)).unwrap_or(parts.len());
    let root = parts[..page].join("/");
    url.set_path(&root);
    Ok(url)
}
