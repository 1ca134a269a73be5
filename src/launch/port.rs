//! Takes a free port, within the job's range if it has one.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use socket2::{Domain, Socket, Type};

/// A socket that is bound to a port no other socket has.
pub struct Port {
    pub socket: Socket,
    pub number: u16,
}

/// The address of a node. IPv4 is preferred, as Hadoop prefers it.
pub fn resolve(host: &str) -> io::Result<IpAddr> {
    let addresses = (host.trim_matches(['[', ']']), 0).to_socket_addrs()?;
    let first = addresses.map(|address| address.ip()).min_by_key(IpAddr::is_ipv6);
    first.ok_or_else(|| io::Error::other("the name has no address"))
}

/// Binds a free port on `ip`.
pub fn bind(ip: IpAddr, range: Option<(u16, u16)>) -> io::Result<Port> {
    let (first, last) = range.unwrap_or((0, 0));
    // Tasks that start together on one node would otherwise all try the same ports.
    let start = fastrand::u16(first..=last.max(first));
    for number in (start..=last).chain(first..start) {
        let address = SocketAddr::new(ip, number);
        let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        match socket.bind(&address.into()) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
            Err(error) => return Err(error),
            Ok(()) => {
                let number = socket.local_addr()?.as_socket().map_or(number, |bound| bound.port());
                return Ok(Port { socket, number });
            }
        }
    }
    Err(io::Error::new(io::ErrorKind::AddrInUse, format!("no port from {first} to {last} is free")))
}

/// Keeps a port on `host` for a framework that will bind it later, without listening on it.
///
/// It is held on all addresses, because that is where TensorFlow binds. Reuse is allowed only after the
/// bind: set before, it would let two wrappers take the same port.
pub fn hold(host: &str, range: Option<(u16, u16)>) -> io::Result<Port> {
    let any =
        if resolve(host)?.is_ipv6() { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() };
    let port = bind(any, range)?;
    port.socket.set_reuse_address(true)?;
    port.socket.set_reuse_port(true)?;
    Ok(port)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_port_is_kept_from_other_wrappers_and_open_to_its_framework() {
        let held = hold("127.0.0.1", None).unwrap();
        let error = hold("127.0.0.1", Some((held.number, held.number))).err().unwrap();
        assert_eq!(error.kind(), io::ErrorKind::AddrInUse);
        std::net::TcpListener::bind(("127.0.0.1", held.number)).unwrap();
    }
}
