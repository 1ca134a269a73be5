//! HTTP as Hadoop's web servers want it: private CAs, SPNEGO, and redirects to other hosts.

use std::io::Read;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hadoop_native::security::gssapi::SpnegoSession;
use ureq::http::Response;
use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Body};
use url::Url;

use crate::diagnostic::Failure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a server may be silent. A long reply may take longer as a whole.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 5;

/// A client for the web servers of a cluster.
#[derive(Clone)]
pub struct Web(Arc<Agents>);

struct Agents {
    private_roots: Vec<Certificate<'static>>,
    plain: Agent,
    /// Made on first use, as reading the system's roots takes milliseconds.
    secure: OnceLock<Agent>,
}

/// What a server answered, whatever the status.
pub struct Reply {
    /// The HTTP status.
    pub status: u16,
    /// The body, of any length.
    pub body: ureq::BodyReader<'static>,
}

impl Web {
    /// A client that trusts the system's roots, and the certificates in the PEM file `ca`.
    pub fn new(ca: Option<&Path>) -> Result<Self, Failure> {
        let private_roots = ca.map(certificates).transpose()?.unwrap_or_default();
        Ok(Self(Arc::new(Agents { private_roots, plain: agent(Vec::new()), secure: OnceLock::new() })))
    }

    /// Gets `url`, authenticating if asked to and following redirects. An error means that nothing answered.
    pub fn get(&self, url: &str) -> Result<Reply, Failure> {
        self.get_as(url, "*/*")
    }

    pub(super) fn get_as(&self, url: &str, media_type: &str) -> Result<Reply, Failure> {
        let mut url = parse_url(url)?;
        for _ in 0..=MAX_REDIRECTS {
            let response = self.authenticated(&url, media_type)?;
            let location = header(&response, "location").filter(|_| response.status().is_redirection());
            let Some(next) = location.and_then(|location| url.join(location).ok()) else {
                return Ok(Reply {
                    status: response.status().as_u16(),
                    body: response.into_body().into_reader(),
                });
            };
            if url.scheme() == "https" && next.scheme() != "https" {
                let cause = format!("it redirects to {}, which is not encrypted", shown(&next));
                return Err(cannot_get(&url, cause, "give that address itself, if you trust the network"));
            }
            url = next;
        }
        Err(cannot_get(&url, "it keeps redirecting", "check that one ResourceManager is active"))
    }

    fn authenticated(&self, url: &Url, media_type: &str) -> Result<Response<Body>, Failure> {
        let first = self.send(url, media_type, None)?;
        let challenge =
            header(&first, "www-authenticate").filter(|_| first.status() == 401).unwrap_or_default();
        if challenge.starts_with("Negotiate") {
            self.send(url, media_type, Some(negotiate(url)?))
        } else if challenge.starts_with("PseudoAuth") {
            // Hadoop's simple authentication takes the caller's word.
            let login = || uzers::get_current_username().unwrap_or_default().to_string_lossy().into_owned();
            let mut named = url.clone();
            named
                .query_pairs_mut()
                .append_pair("user.name", &std::env::var("HADOOP_USER_NAME").unwrap_or_else(|_| login()));
            self.send(&named, media_type, None)
        } else {
            Ok(first)
        }
    }

    fn send(
        &self,
        url: &Url,
        media_type: &str,
        authorization: Option<String>,
    ) -> Result<Response<Body>, Failure> {
        let Agents { private_roots, plain, secure } = &*self.0;
        let agent = match url.scheme() {
            "https" => {
                secure.get_or_init(|| agent(system_roots().chain(private_roots.iter().cloned()).collect()))
            }
            _ => plain,
        };
        let mut request = agent.get(url.as_str()).header("Accept", media_type);
        if let Some(authorization) = authorization {
            request = request.header("Authorization", authorization);
        }
        request.call().map_err(|error| {
            let cause = error.to_string();
            let help = match cause.contains("certificate") {
                true => {
                    "give the cluster's CA with --ca-cert FILE, and the host name that its certificate has"
                }
                false => "check the address, its scheme, and that the server is running",
            };
            cannot_get(url, cause.trim_start_matches("io: "), help)
        })
    }
}

impl Reply {
    /// The whole body, unless it has more than `limit` bytes.
    pub fn bytes(self, limit: u64) -> std::io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.body.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit {
            return Err(std::io::Error::other(format!("the reply is over the limit of {} MiB", limit >> 20)));
        }
        Ok(bytes)
    }
}

/// Reads an address. One with no scheme is taken as `http`.
pub(super) fn parse_url(text: &str) -> Result<Url, Failure> {
    let text = text.trim();
    let parsed = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("http://{text}")) };
    // The text may hold a password, so it is not quoted.
    let bad = |cause| Failure::new(format!("this is not a web address: {cause}"), "write http://HOST:8088");
    let url = parsed.map_err(|error| bad(error.to_string()))?;
    if matches!(url.scheme(), "http" | "https") {
        Ok(url)
    } else {
        Err(bad("it is neither http nor https".into()))
    }
}

/// An address for messages: with no user, password or query.
pub(super) fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
}

pub(super) fn cannot_get(url: &Url, cause: impl std::fmt::Display, help: &str) -> Failure {
    Failure::new(format!("cannot get {}: {cause}", shown(url)), help)
}

fn agent(roots: Vec<Certificate<'static>>) -> Agent {
    let config = Agent::config_builder()
        .http_status_as_error(false)
        // We follow redirects ourselves, since each host needs a Kerberos token of its own.
        .max_redirects(0)
        // Like Hadoop's own clients: a proxy is the way out of a site, and the cluster is inside.
        .proxy(None)
        // Hadoop closes a connection after some replies without saying so, and a request on it would fail.
        .max_idle_connections(0)
        .timeout_resolve(Some(SILENCE_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_per_read(Some(SILENCE_TIMEOUT))
        .timeout_per_write(Some(SILENCE_TIMEOUT))
        .user_agent(concat!("yarnfit/", env!("CARGO_PKG_VERSION")))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::Specific(Arc::new(roots))).build());
    config.build().new_agent()
}

fn system_roots() -> impl Iterator<Item = Certificate<'static>> {
    rustls_native_certs::load_native_certs()
        .certs
        .into_iter()
        .map(|der| Certificate::from_der(&der).to_owned())
}

fn certificates(path: &Path) -> Result<Vec<Certificate<'static>>, Failure> {
    let pem = crate::load::read(path, "CA file")?;
    let certificate = |item| if let Ok(PemItem::Certificate(it)) = item { Some(it) } else { None };
    let found: Vec<_> = parse_pem(&pem).filter_map(certificate).collect();
    if found.is_empty() {
        let help = "give a PEM file; `keytool -list -rfc -keystore FILE` prints a Java trust store as one";
        return Err(Failure::new(format!("{} holds no PEM certificate", path.display()), help));
    }
    Ok(found)
}

fn negotiate(url: &Url) -> Result<String, Failure> {
    let token =
        SpnegoSession::new("HTTP", url.host_str().unwrap_or_default()).and_then(|mut it| it.step(None));
    let help = "run kinit, and name the host as its HTTP principal does";
    let token = token.map_err(|error| cannot_get(url, format!("it asks for Kerberos: {error}"), help))?;
    Ok(format!("Negotiate {}", STANDARD.encode(token)))
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
