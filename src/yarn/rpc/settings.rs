//! The site's settings that decide how RPC and HDFS clients connect.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::conf::Conf;
use crate::diagnostic::Findings;

const KEPT: [&str; 10] = [
    "dfs.",
    "fs.defaultFS",
    "fs.default.name",
    "fs.viewfs.",
    "hadoop.rpc.protection",
    "hadoop.security.authentication",
    "hadoop.security.token.service.use_ip",
    "ipc.client.",
    "yarn.resourcemanager.connect.max-wait.ms",
    "yarn.resourcemanager.principal",
];

/// Expanded values, by key. The client reads them and hands them to its application master, whose node
/// may have other files or none.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    /// The conf directory to give the Hadoop crates. With none they would read `$HADOOP_CONF_DIR` again,
    /// without includes, `final` or `${...}`.
    pub(crate) const NO_DIRECTORY: &str = "/dev/null";

    /// Picks them out of a client's view of the site files.
    pub fn read(conf: &Conf) -> Self {
        let keys = conf.properties().map(|property| &*property.key);
        let kept = keys.filter(|key| KEPT.iter().any(|prefix| key.starts_with(prefix)));
        let value = |key| Some(conf.get(key, &mut Findings::default())?.trimmed().to_owned());
        Self(kept.filter_map(|key| Some((key.to_owned(), value(key)?))).collect())
    }

    /// One value.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// Whether the cluster asks for Kerberos.
    pub fn is_secure(&self) -> bool {
        self.get("hadoop.security.authentication").is_some_and(|name| !name.eq_ignore_ascii_case("simple"))
    }

    /// How long a running job, and its client, wait for a ResourceManager that is away.
    pub fn patience(&self) -> Duration {
        const FOR_EVER: Duration = Duration::from_hours(24 * 365);
        match self
            .get("yarn.resourcemanager.connect.max-wait.ms")
            .and_then(|millis| millis.parse::<i64>().ok())
        {
            Some(millis) => {
                millis.try_into().map_or(FOR_EVER, |millis| Duration::from_millis(millis).min(FOR_EVER))
            }
            None => Duration::from_mins(15),
        }
    }

    /// The name under which the ResourceManager at `address` renews delegation tokens.
    pub fn renewer(&self, address: &str) -> Option<String> {
        let host = address.rsplit_once(':').map_or(address, |(host, _)| host).to_lowercase();
        Some(self.get("yarn.resourcemanager.principal")?.replace("/_HOST@", &format!("/{host}@")))
    }

    /// The settings for the Hadoop crates, which know `simple` only in lower case.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (String, String)> {
        let authentication = if self.is_secure() { "kerberos" } else { "simple" };
        let last = ("hadoop.security.authentication".to_owned(), authentication.to_owned());
        self.0.clone().into_iter().chain([last])
    }

    /// The name by which Hadoop knows the caller: the ticket's, `$HADOOP_USER_NAME`, or the login.
    pub fn user(&self) -> String {
        let user = hadoop_native::security::user::User::get_user_info(None, self.is_secure());
        user.effective_user.or(user.real_user).unwrap_or_default()
    }
}

/// Site files can hold passwords, so only the keys are shown.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
