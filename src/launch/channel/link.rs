//! The caller's end of the channel.

use std::io::{self, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream, ToSocketAddrs};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde::de::DeserializeOwned;
use socket2::{SockRef, TcpKeepalive};

use super::handshake::{self, Block, MAGIC, Proofs};
use super::{MAX_UPDATE_BYTES, Request, Update, frame, frame_length};
use crate::launch::Secret;

const CALL_TIMEOUT: Duration = Duration::from_secs(10);

/// A connection to a job's master.
pub struct Link {
    reader: BufReader<TcpStream>,
    sender: Sender,
}

impl Link {
    /// Calls the master at `host:port` as a client.
    pub fn connect(address: &str, secret: &Secret) -> io::Result<Self> {
        Self::open(address, secret, &Request::Follow)
    }

    /// Waits for the master's next word.
    pub fn next_update(&mut self) -> io::Result<Update> {
        self.receive()
    }

    /// Asks the master to stop the job, with time for its tasks to checkpoint.
    pub fn stop(&self) -> io::Result<()> {
        self.sender.send(&Request::Stop)
    }

    pub(in crate::launch) fn open(address: &str, secret: &Secret, first: &Request) -> io::Result<Self> {
        let mut stream = dial(address)?;
        tune(&stream)?;
        stream.set_read_timeout(Some(CALL_TIMEOUT))?;
        let ours = handshake::nonce()?;
        stream.write_all(&[&MAGIC[..], &ours].concat())?;
        let (mut theirs, mut proof) = (Block::default(), Block::default());
        stream.read_exact(&mut theirs)?;
        stream.read_exact(&mut proof)?;
        let proofs = Proofs::new(secret, &ours, &theirs);
        handshake::verify(&proof, &proofs.master)?;
        stream.write_all(&[&proofs.caller[..], &frame(first)].concat())?;
        stream.set_read_timeout(None)?;
        let sender = Sender(Arc::new(Mutex::new(stream.try_clone()?)));
        Ok(Self { reader: BufReader::new(stream), sender })
    }

    pub(in crate::launch) fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut header = [0; 4];
        self.reader.read_exact(&mut header)?;
        let mut body = vec![0; frame_length(header, MAX_UPDATE_BYTES)?];
        self.reader.read_exact(&mut body)?;
        Ok(serde_json::from_slice(&body)?)
    }

    pub(in crate::launch) fn sender(&self) -> Sender {
        self.sender.clone()
    }
}

/// Sends on a link, from any thread.
#[derive(Clone)]
pub(in crate::launch) struct Sender(Arc<Mutex<TcpStream>>);

impl Sender {
    pub fn send(&self, request: &Request) -> io::Result<()> {
        let frame = frame(request);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(&frame)
    }

    /// Sends, where a broken link is no matter: the thread that receives will hear of it.
    pub fn tell(&self, request: &Request) {
        let _ = self.send(request);
    }

    /// Says that nothing follows. The master closes the link when it has read all.
    pub fn close(&self) {
        let _ = self.0.lock().unwrap_or_else(PoisonError::into_inner).shutdown(Shutdown::Write);
    }
}

/// Has small messages sent at once, and a machine that has gone silent noticed within about two minutes.
pub(in crate::launch) fn tune(stream: &TcpStream) -> io::Result<()> {
    let probes =
        TcpKeepalive::new().with_time(Duration::from_secs(30)).with_interval(Duration::from_secs(10));
    stream.set_nodelay(true)?;
    SockRef::from(stream).set_tcp_keepalive(&probes)?;
    // No probe is sent while data waits to be acknowledged.
    #[cfg(target_os = "linux")]
    SockRef::from(stream).set_tcp_user_timeout(Some(Duration::from_mins(2)))?;
    Ok(())
}

fn dial(address: &str) -> io::Result<TcpStream> {
    let mut result = Err(io::Error::new(io::ErrorKind::NotFound, "the name has no address"));
    for address in address.to_socket_addrs()? {
        result = result.or_else(|_| TcpStream::connect_timeout(&address, CALL_TIMEOUT));
    }
    result
}
