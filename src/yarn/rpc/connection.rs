//! The one function through which every call goes.

use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{io, thread};

use hadoop_native::HadoopError;
use hadoop_native::config::Configuration;
use hadoop_native::rpc::{RpcCallError, RpcConnection, RpcConnectionSettings};
use hadoop_native::security::KerberosServerPrincipal;
use prost::Message;
use tokio::runtime::{Builder, Runtime};

use super::{Settings, Token, proto};
use crate::diagnostic::Failure;

/// How long one try may take, connecting included. A frozen daemon gives only silence.
const TRY_TIMEOUT: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// It has no thread of its own: callers drive it while they wait.
static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_current_thread().enable_all().thread_keep_alive(Duration::from_secs(1)).build()
});

/// Why a call gave no reply.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{operation} failed at {daemon}: {cause}")]
pub struct Error {
    operation: &'static str,
    daemon: String,
    /// The exception's message, without its stack trace, or what went wrong on the way.
    pub cause: String,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    /// The call may or may not have been carried out.
    NoAnswer,
    NotAuthenticated,
    /// The simple name of the class.
    Exception(String),
    Other,
}

impl Error {
    /// Whether the daemon threw this exception, named without its package.
    pub fn is(&self, exception: &str) -> bool {
        matches!(&self.kind, Kind::Exception(class) if class == exception)
    }

    /// Whether the daemon answered, and the answer was no.
    pub fn is_refusal(&self) -> bool {
        matches!(self.kind, Kind::Exception(_))
    }

    /// Whether the daemon does not know the application.
    pub fn is_not_found(&self) -> bool {
        self.is("ApplicationNotFoundException")
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let help = match &error.kind {
            Kind::NoAnswer => "check that the daemon runs, and its address in yarn-site.xml",
            Kind::NotAuthenticated => {
                "run kinit, and check that core-site.xml and yarn-site.xml are the cluster's"
            }
            _ if error.is_not_found() => "`yarnfit status` lists the jobs that it remembers",
            _ => "the daemon's log says more",
        };
        Self::new(error.to_string(), help)
    }
}

/// One protocol of a daemon, or of whichever of its replicas is active.
pub(super) struct Connection {
    daemon: &'static str,
    protocol: &'static str,
    addresses: Vec<String>,
    current: usize,
    settings: Settings,
    /// What the next connection authenticates with. With none, it is Kerberos or the user's name.
    pub token: Option<Token>,
    /// How long a call keeps trying. Each address is tried at least once.
    pub patience: Duration,
    open: Option<RpcConnection<()>>,
}

impl Connection {
    pub fn new(
        daemon: &'static str,
        protocol: &'static str,
        addresses: Vec<String>,
        settings: &Settings,
        token: Option<Token>,
        patience: Duration,
    ) -> Self {
        Self {
            daemon,
            protocol,
            addresses,
            current: 0,
            settings: settings.clone(),
            token,
            patience,
            open: None,
        }
    }

    /// The address that answered last.
    pub fn address(&self) -> &str {
        self.addresses.get(self.current).map_or("", String::as_str)
    }

    /// Sends a request until there is an answer, so a daemon may get it twice.
    pub fn call<R: Message + Default>(
        &mut self,
        method: &'static str,
        request: &impl Message,
    ) -> Result<R, Error> {
        let request = request.encode_length_delimited_to_vec();
        let deadline = Instant::now() + self.patience;
        let (mut failures, mut pause) = (0, FIRST_PAUSE);
        loop {
            let reused = self.open.is_some();
            let error = match self.try_once(method, &request) {
                Ok(reply) => return Ok(reply),
                Err(error) => self.describe(method, error),
            };
            if error.kind != Kind::NoAnswer {
                return Err(error);
            }
            self.open = None;
            if reused {
                // Daemons close idle connections, so this says nothing about the daemon.
                continue;
            }
            failures += 1;
            self.current = (self.current + 1) % self.addresses.len().max(1);
            if failures % self.addresses.len().max(1) == 0 {
                if Instant::now() >= deadline {
                    return Err(error);
                }
                thread::sleep(pause.mul_f64(0.5 + fastrand::f64()));
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        }
    }

    /// Repeats a request whose first replies say "not yet".
    pub fn call_until_done(&mut self, method: &'static str, request: &impl Message) -> Result<(), Error> {
        let mut pause = Duration::from_millis(2);
        while !self.call::<proto::Done>(method, request)?.done {
            thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 3 / 2);
        }
        Ok(())
    }

    fn try_once<R: Message + Default>(&mut self, method: &str, request: &[u8]) -> Result<R, HadoopError> {
        let runtime = RUNTIME.as_ref().map_err(|error| HadoopError::OperationFailed(error.to_string()))?;
        let exchange = async {
            let open = match self.open.take() {
                Some(open) => open,
                None => self.connect(runtime).await?,
            };
            self.open.insert(open).call(method, request).await.map_err(RpcCallError::into_error)
        };
        let reply = runtime.block_on(async { tokio::time::timeout(TRY_TIMEOUT, exchange).await });
        Ok(R::decode_length_delimited(reply.map_err(|_| io::Error::from(io::ErrorKind::TimedOut))??)?)
    }

    async fn connect(&self, runtime: &Runtime) -> Result<RpcConnection<()>, HadoopError> {
        let directory = Settings::NO_DIRECTORY.to_owned();
        let configuration = Configuration::new(Some(directory), Some(self.settings.pairs().collect()))?;
        let principal = self.settings.get("yarn.resourcemanager.principal").filter(|_| self.token.is_none());
        let options = RpcConnectionSettings {
            protocol: self.protocol,
            token_kind: "",
            token_service: "",
            effective_user: None,
            auth: None,
            token_service_aliases: &[],
            token: self.token.clone(),
            server_principal: principal.map(|name| KerberosServerPrincipal::Configured(name.to_owned())),
        };
        RpcConnection::connect(self.address(), options, None, &configuration, runtime.handle()).await
    }

    fn describe(&self, operation: &'static str, error: HadoopError) -> Error {
        let (kind, cause) = match error {
            HadoopError::IOError(error) => (Kind::NoAnswer, error.to_string()),
            HadoopError::FatalRPCError(class, message) if class.ends_with(".AccessControlException") => {
                (Kind::NotAuthenticated, message)
            }
            HadoopError::RPCError(class, message) | HadoopError::FatalRPCError(class, message) => {
                let kind = match class.rsplit(['.', '$']).next().unwrap_or_default() {
                    "StandbyException" | "RetriableException" | "NMNotYetReadyException" => Kind::NoAnswer,
                    name => Kind::Exception(name.to_owned()),
                };
                (kind, message.split("\n\tat ").next().unwrap_or_default().trim().to_owned())
            }
            HadoopError::GSSAPIError(..) | HadoopError::SASLError(_) | HadoopError::NoSASLMechanism => {
                (Kind::NotAuthenticated, error.to_string())
            }
            other => (Kind::Other, other.to_string()),
        };
        let place =
            if kind == Kind::NoAnswer { self.addresses.join(" and ") } else { self.address().to_owned() };
        Error { operation, daemon: format!("the {} {place}", self.daemon), cause, kind }
    }
}
