//! Where the ResourceManagers are, as a client's site files tell.

use crate::conf::Conf;
use crate::diagnostic::{Failure, Findings};

const PREFIX: &str = "yarn.resourcemanager.";
/// Hadoop's default host, which says where to listen and names no machine.
const ANY_HOST: &str = "0.0.0.0";

/// A cluster's ResourceManagers, and how to talk to them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoints {
    /// Never empty. With high availability, in the order of `ha.rm-ids`.
    pub managers: Vec<Manager>,
    /// Whether `hadoop.security.authentication` is `kerberos`.
    pub kerberos: bool,
    /// `yarn.resourcemanager.principal`, with `_HOST` left as it is.
    pub principal: Option<String>,
    /// Whether the web servers, those of the nodes too, speak only HTTPS.
    pub https: bool,
}

/// The addresses of one ResourceManager.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Manager {
    /// Its name in `ha.rm-ids`.
    pub id: Option<String>,
    /// `host:port` for clients.
    pub client: String,
    /// `host:port` for application masters.
    pub scheduler: String,
    /// Its web server, as `http://host:port`.
    pub web: String,
}

impl Endpoints {
    /// Reads the client view of the site files. `None` if they name no ResourceManager.
    pub fn read(conf: &Conf) -> Result<Option<Self>, Failure> {
        let site = Site(conf);
        let https = site.is("yarn.http.policy", "HTTPS_ONLY")?;
        let managers: Vec<Manager> = if site.is("yarn.resourcemanager.ha.enabled", "true")? {
            site.ha_managers(https)?
        } else {
            site.manager(None, https)?.into_iter().collect()
        };
        if managers.is_empty() {
            return Ok(None);
        }
        let kerberos = site.is("hadoop.security.authentication", "kerberos")?;
        Ok(Some(Self { managers, kerberos, principal: site.get("yarn.resourcemanager.principal")?, https }))
    }

    /// Like [`read`](Self::read), but the site files must name a ResourceManager.
    pub fn require(conf: &Conf) -> Result<Self, Failure> {
        Self::read(conf)?.ok_or_else(|| {
            Failure::new(
                "the site files name no ResourceManager",
                "point HADOOP_CONF_DIR at the cluster's conf directory, or pass -D yarn.resourcemanager.hostname=HOST",
            )
        })
    }
}

struct Site<'a>(&'a Conf);

impl Site<'_> {
    fn ha_managers(&self, https: bool) -> Result<Vec<Manager>, Failure> {
        let ids = self.get("yarn.resourcemanager.ha.rm-ids")?.ok_or_else(|| {
            Failure::new(
                "high availability is on, but yarn.resourcemanager.ha.rm-ids is not set",
                "list the ResourceManagers there, as in the cluster's own yarn-site.xml",
            )
        })?;
        let manager = |id| {
            self.manager(Some(id), https)?.ok_or_else(|| {
                Failure::new(
                    format!("the site files give no address for the ResourceManager {id}"),
                    format!("set {PREFIX}hostname.{id}"),
                )
            })
        };
        ids.split(',').map(str::trim).filter(|id| !id.is_empty()).map(manager).collect()
    }

    fn manager(&self, id: Option<&str>, https: bool) -> Result<Option<Manager>, Failure> {
        let get = |key: &str| match id {
            Some(id) => self.get(&format!("{PREFIX}{key}.{id}")),
            None => self.get(&format!("{PREFIX}{key}")),
        };
        let (scheme, web_key, web_port) =
            if https { ("https", "webapp.https.address", 8090) } else { ("http", "webapp.address", 8088) };
        let given = [get("hostname")?, get("address")?, get("scheduler.address")?, get(web_key)?];
        // An address that is left out, or is the wildcard, takes its host from one that names a machine.
        let Some(host) = given.iter().flatten().find_map(|address| split(address).0) else { return Ok(None) };
        let complete = |address: &Option<String>, default_port: u16| {
            let (own_host, port) = address.as_deref().map(split).unwrap_or_default();
            format!("{}:{}", own_host.unwrap_or(host), port.unwrap_or(&default_port.to_string()))
        };
        Ok(Some(Manager {
            id: id.map(str::to_owned),
            client: complete(&given[1], 8032),
            scheduler: complete(&given[2], 8030),
            web: format!("{scheme}://{}", complete(&given[3], web_port)),
        }))
    }

    fn is(&self, key: &str, word: &str) -> Result<bool, Failure> {
        Ok(self.get(key)?.is_some_and(|value| value.eq_ignore_ascii_case(word)))
    }

    fn get(&self, key: &str) -> Result<Option<String>, Failure> {
        let Some(setting) = self.0.get(key, &mut Findings::default()) else { return Ok(None) };
        // The one default that site files commonly refer to.
        let value = setting.trimmed().replace("${yarn.resourcemanager.hostname}", ANY_HOST);
        if !setting.known || value.contains("${") {
            return Err(Failure::new(
                format!("{key} at {} has a variable with no value here", setting.property.value_span),
                format!("pass the value with -D {key}=VALUE"),
            ));
        }
        Ok(Some(value).filter(|value| !value.is_empty()))
    }
}

/// The host of an address, unless it is the wildcard, and its port.
fn split(address: &str) -> (Option<&str>, Option<&str>) {
    let address = address.split_once("://").map_or(address, |(_, rest)| rest).trim_end_matches('/');
    let (host, port) = match address.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => (host, Some(port)),
        _ => (address, None),
    };
    (Some(host).filter(|host| ![ANY_HOST, ""].contains(host)), port)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::conf::{ConfSet, Document, View};

    fn read(pairs: &[(&str, &str)]) -> Result<Option<Endpoints>, Failure> {
        let full =
            |key: &str| if key.starts_with("yarn.") { key.to_owned() } else { format!("{PREFIX}{key}") };
        let files = ConfSet::new(Document::from_pairs("none", [("a", "b")]))
            .with("site", pairs.iter().map(|&(key, value)| (full(key), value)));
        Endpoints::read(&files.view(View::Client))
    }

    fn addresses(pairs: &[(&str, &str)]) -> Vec<String> {
        let managers = read(pairs).unwrap().unwrap().managers;
        managers.iter().map(|rm| format!("{} {} {}", rm.client, rm.scheduler, rm.web)).collect()
    }

    #[test]
    fn a_host_name_gives_the_default_ports() {
        assert_eq!(addresses(&[("hostname", " rm ")]), ["rm:8032 rm:8030 http://rm:8088"]);
        assert_eq!(
            addresses(&[("hostname", "[::1]"), ("yarn.http.policy", "HTTPS_ONLY")]),
            ["[::1]:8032 [::1]:8030 https://[::1]:8090"]
        );
    }

    #[test]
    fn the_wildcard_names_no_machine() {
        assert_eq!(read(&[("hostname", "0.0.0.0")]), Ok(None));
        assert_eq!(
            addresses(&[("address", "rm:8050"), ("webapp.address", "0.0.0.0:80")]),
            ["rm:8050 rm:8030 http://rm:80"]
        );
    }

    #[test]
    fn high_availability_gives_every_manager_or_names_the_missing_key() {
        let mut site = vec![("ha.enabled", "true"), ("ha.rm-ids", "a, b"), ("hostname.a", "one")];
        assert_eq!(read(&site).unwrap_err().help, "set yarn.resourcemanager.hostname.b");
        site.extend([("hostname.b", "two"), ("scheduler.address.b", "inner:9")]);
        assert_eq!(
            addresses(&site),
            ["one:8032 one:8030 http://one:8088", "two:8032 inner:9 http://two:8088"]
        );
    }
}
