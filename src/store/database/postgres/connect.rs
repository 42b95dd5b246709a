//! Finds, among a URL's servers, the first that answers and has the role that is asked for.

use std::error::Error as _;
use std::io;
use std::time::Duration;

use tokio::net::lookup_host;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_postgres::config::{LoadBalanceHosts, SslMode};
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Config, Error};

use super::Fault;
use super::tls::Tls;
use super::url::{Place, Server, Url};

/// For each address, unless the URL has `connect_timeout`. libpq would wait for ever.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const STATE: &str = "SELECT pg_is_in_recovery(), current_setting('transaction_read_only') = 'on'";

pub struct Connector {
    url: Url,
    tls: Tls,
    /// Every server is asked for the first of these before any is asked for the second.
    roles: &'static [Role],
    patience: Duration,
}

pub struct Session {
    pub client: Client,
    /// Drives the socket, and closes it when dropped even if the server never answers.
    _driver: JoinSet<Result<(), Error>>,
}

#[derive(Clone, Copy)]
enum Role {
    Any,
    Standby(bool),
    ReadOnly(bool),
}

impl Connector {
    pub fn new(url: &str) -> Result<Self, Fault> {
        let mut url = Url::parse(url)?;
        if url.config.get_application_name().is_none() {
            url.config.application_name("regressd");
        }
        let roles: &[_] = match url.setting("target_session_attrs").unwrap_or("any") {
            "any" => &[Role::Any],
            "read-write" => &[Role::ReadOnly(false)],
            "read-only" => &[Role::ReadOnly(true)],
            "primary" => &[Role::Standby(false)],
            "standby" => &[Role::Standby(true)],
            "prefer-standby" => &[Role::Standby(true), Role::Any],
            _ => {
                return Err(Fault::unavailable(
                    "target_session_attrs is any, read-write, read-only, primary, standby or \
                     prefer-standby",
                ));
            }
        };
        let tls = Tls::new(url.setting("sslmode"), url.setting("sslrootcert"))?;
        let patience = url.config.get_connect_timeout().copied().unwrap_or(CONNECT_TIMEOUT);
        Ok(Self { url, tls, roles, patience })
    }

    /// The driver has such a loop too, but its timeout ends once the socket is open,
    /// so it never leaves a server that accepts and then says nothing.
    pub async fn connect(&self) -> Result<Session, Fault> {
        let mut causes = Vec::new();
        for &role in self.roles {
            causes.clear();
            for (index, server) in self.in_order(self.url.servers.iter().enumerate()) {
                // By its place, since a mistyped URL can put part of a password into a host's name.
                match self.try_server(server, role).await {
                    Ok(session) => return Ok(session),
                    Err(fault) if self.url.servers.len() == 1 => causes.push(fault.to_string()),
                    Err(fault) => causes.push(format!("host {}: {fault}", index + 1)),
                }
            }
        }
        Err(Fault::Unavailable(causes.join("; ")))
    }

    /// Asks the server, over another connection, to stop what the session is doing.
    pub async fn cancel(&self, session: &Session) {
        let token = session.client.cancel_token();
        // A server that cannot be reached is left to its `statement_timeout`.
        let _ = timeout(self.patience, token.cancel_query(self.tls.connector.clone())).await;
    }

    async fn try_server(&self, server: &Server, role: Role) -> Result<Session, Fault> {
        let mut outcome = Err(Fault::unavailable("the host has no address"));
        for config in self.in_time(self.addresses(server)).await? {
            outcome = self.in_time(self.try_address(config, role)).await;
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// A configuration for each address of the server.
    async fn addresses(&self, server: &Server) -> Result<Vec<Config>, Fault> {
        let mut config = self.url.config.clone();
        config.port(server.port);
        let addresses = match &server.place {
            Place::Socket(folder) => {
                // A Unix socket is never encrypted, whatever the mode.
                config.host(folder.to_string_lossy()).ssl_mode(SslMode::Disable);
                return Ok(vec![config]);
            }
            Place::Network { name, address } => {
                config.host(name).ssl_mode(self.tls.mode);
                match address {
                    Some(address) => vec![*address],
                    None => {
                        let found = lookup_host((name.as_str(), server.port)).await;
                        self.in_order(found.map_err(Fault::unavailable)?.map(|socket| socket.ip()))
                    }
                }
            }
        };
        Ok(addresses.into_iter().map(|address| config.clone().hostaddr(address).clone()).collect())
    }

    async fn try_address(&self, mut config: Config, role: Role) -> Result<Session, Fault> {
        let session = match self.open(&config).await {
            Err(error) if self.tls.is_optional && refuses_tls(&error) => {
                self.open(config.ssl_mode(SslMode::Disable)).await.map_err(|_| error)?
            }
            outcome => outcome?,
        };
        let (column, wanted, states) = match role {
            Role::Any => return Ok(session),
            Role::Standby(wanted) => (0, wanted, ["a primary", "a standby"]),
            Role::ReadOnly(wanted) => (1, wanted, ["writable", "read-only"]),
        };
        let found: bool = session.client.query_typed_one(STATE, &[]).await?.try_get(column)?;
        if found != wanted {
            let state = states[usize::from(found)];
            let cause = format!("the server is {state}, which target_session_attrs rules out");
            return Err(Fault::Unavailable(cause));
        }
        Ok(session)
    }

    async fn open(&self, config: &Config) -> Result<Session, Error> {
        let (client, connection) = config.connect(self.tls.connector.clone()).await?;
        let mut driver = JoinSet::new();
        driver.spawn(connection);
        Ok(Session { client, _driver: driver })
    }

    async fn in_time<T>(&self, step: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        timeout(self.patience, step).await.map_err(|_| Fault::Late(self.patience))?
    }

    fn in_order<T>(&self, items: impl Iterator<Item = T>) -> Vec<T> {
        let mut items: Vec<_> = items.collect();
        if self.url.config.get_load_balance_hosts() == LoadBalanceHosts::Random {
            fastrand::shuffle(&mut items);
        }
        items
    }
}

/// The handshake failed, or `pg_hba.conf` has no line for an encrypted connection.
fn refuses_tls(error: &Error) -> bool {
    let cause = error.source().and_then(|source| source.downcast_ref::<io::Error>()?.get_ref());
    cause.is_some_and(|cause| cause.is::<rustls::Error>())
        || error.code() == Some(&SqlState::INVALID_AUTHORIZATION_SPECIFICATION)
}
