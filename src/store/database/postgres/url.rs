//! What a `postgres://` URL means to libpq.
//!
//! The driver reads most of it. The settings that it lacks, or reads otherwise, are taken out here.

use std::collections::HashMap;
use std::net::IpAddr;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::Host;

use super::Fault;

const OURS: [&str; 6] =
    ["host", "hostaddr", "port", "sslmode", "sslrootcert", "target_session_attrs"];
const DEFAULT_PORT: u16 = 5432;

pub struct Url {
    /// All that the servers have in common: it names none of them.
    pub config: Config,
    pub servers: Vec<Server>,
    settings: HashMap<String, String>,
}

pub struct Server {
    pub place: Place,
    pub port: u16,
}

pub enum Place {
    /// The certificate is checked against the name. `hostaddr` spares looking it up.
    Network {
        name: String,
        address: Option<IpAddr>,
    },
    Socket(PathBuf),
}

impl Url {
    pub fn parse(url: &str) -> Result<Self, Fault> {
        let (credentials, rest) = split_credentials(url.split_once("://").unwrap_or_default().1);
        // The driver would take any later `@` for the end of the credentials.
        let rest = rest.replace('@', "%40");
        let (address, query) = rest.split_once('?').unwrap_or((&rest, ""));
        let (authority, database) = address.split_once('/').unwrap_or((address, ""));

        let (mut settings, mut others) = (HashMap::new(), Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
            match pair.split_once('=').map(|(name, value)| (decoded(name), decoded(value))) {
                Some((name, value)) if OURS.contains(&&*name) => drop(settings.insert(name, value)),
                Some(_) => others.push(pair),
                None => return Err(Fault::unavailable("a setting in the URL lacks its `=`")),
            }
        }
        let config = format!("postgres://{credentials}/{database}?{}", others.join("&")).parse()?;
        let servers = servers(&parse_hosts(authority)?, &settings)?;
        Ok(Self { config, servers, settings })
    }

    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }
}

/// The credentials with their `@`, and the rest. A password may hold a `?` or a `/`,
/// but an `@` that follows `host:port/database?` belongs to a setting.
fn split_credentials(url: &str) -> (&str, &str) {
    let is_in_query = |at: usize| {
        let is_address = |(hosts, on): (&str, &str)| on.contains('?') && parse_hosts(hosts).is_ok();
        url[..at].split_once('/').is_some_and(is_address)
    };
    url.split_at(url.find('@').filter(|&at| !is_in_query(at)).map_or(0, |at| at + 1))
}

fn parse_hosts(authority: &str) -> Result<Config, Fault> {
    Ok(format!("postgres://{authority}").parse()?)
}

/// The settings `host` and `port` replace those before the path.
fn servers(authority: &Config, settings: &HashMap<String, String>) -> Result<Vec<Server>, Fault> {
    let list = |name: &str| settings.get(name).map(|items| items.split(','));
    let mut hosts = Config::new();
    list("host").into_iter().flatten().for_each(|host| _ = hosts.host(host));
    let hosts = if list("host").is_some() { hosts.get_hosts() } else { authority.get_hosts() };
    let addresses: Vec<Option<IpAddr>> = parse_each("hostaddr", list("hostaddr"))?;
    let mut ports: Vec<Option<u16>> = parse_each("port", list("port"))?;
    if ports.is_empty() {
        ports.extend(authority.get_ports().iter().copied().map(Some));
    }

    let count = hosts.len().max(addresses.len());
    let is_matched = |length| length == 0 || length == count;
    if count == 0 {
        return Err(Fault::unavailable("the URL names no host"));
    }
    if !is_matched(hosts.len()) || !is_matched(addresses.len()) {
        return Err(Fault::unavailable("the URL must have a hostaddr for each host, or none"));
    }
    if ports.len() != 1 && !is_matched(ports.len()) {
        return Err(Fault::unavailable("the URL must have a port for each host, or one for all"));
    }
    let server = |index: usize| {
        let place = match (hosts.get(index), addresses.get(index).copied().flatten()) {
            (Some(Host::Tcp(name)), address) if !name.is_empty() => {
                Place::Network { name: name.clone(), address }
            }
            (_, address @ Some(ip)) => Place::Network { name: ip.to_string(), address },
            #[cfg(unix)]
            (Some(Host::Unix(folder)), None) => Place::Socket(folder.clone()),
            _ => return Err(Fault::unavailable("a host in the URL is empty")),
        };
        let port = ports.get(index).or(ports.first()).copied().flatten();
        Ok(Server { place, port: port.unwrap_or(DEFAULT_PORT) })
    };
    (0..count).map(server).collect()
}

/// An empty item asks for the default.
fn parse_each<'a, T: std::str::FromStr>(
    name: &str,
    items: Option<impl Iterator<Item = &'a str>>,
) -> Result<Vec<Option<T>>, Fault> {
    let parse = |item: &str| (!item.is_empty()).then(|| item.parse()).transpose();
    let parsed: Result<_, _> = items.into_iter().flatten().map(parse).collect();
    parsed.map_err(|_| Fault::unavailable(format!("the URL's {name} is not valid")))
}
