//! The master's port and all who are connected to it.

use std::io::{self, Read};
use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::peer::{Outbox, Peer, Stage};
use crate::launch::channel::{Order, Update, frame};

/// How many connections may be open that have not shown the secret. The oldest makes room for the next.
pub const MAX_STRANGERS: usize = 512;
/// How long one may stay.
const STRANGER_TIMEOUT: Duration = Duration::from_secs(20);
/// How many connections are taken before those that are open get their turn again.
const ACCEPTS_PER_TURN: usize = 64;

pub struct Switchboard {
    listener: TcpListener,
    /// Readable when another thread has sent an event.
    bell: UnixStream,
    /// In the order of their arrival.
    pub peers: Vec<Peer>,
    /// The positions of the clients among them.
    followers: Vec<usize>,
    /// What is kept for the client that submitted the job, until it calls in.
    pub unclaimed: Option<Outbox>,
}

impl Switchboard {
    pub fn new(listener: TcpListener, bell: UnixStream, expects_client: bool) -> Self {
        let unclaimed = expects_client.then(Outbox::default);
        Self { listener, bell, peers: Vec::new(), followers: Vec::new(), unclaimed }
    }

    /// Sends what is queued, waits for at most `timeout`, and returns the positions of the peers to read from.
    pub fn wait(&mut self, timeout: Duration) -> io::Result<Vec<usize>> {
        self.sweep();
        self.flush();
        let own = [PollFd::new(&self.listener, PollFlags::IN), PollFd::new(&self.bell, PollFlags::IN)];
        let theirs = self.peers.iter().map(|peer| {
            let out = if peer.outbox.is_empty() { PollFlags::empty() } else { PollFlags::OUT };
            PollFd::new(&peer.stream, PollFlags::IN | out)
        });
        let mut fds: Vec<_> = theirs.chain(own).collect();
        match poll(&mut fds, Timespec::try_from(timeout.min(STRANGER_TIMEOUT)).ok().as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let is_ready = |fd: &PollFd| !(fd.revents() - PollFlags::OUT).is_empty();
        let ready = (0..self.peers.len()).filter(|&at| is_ready(&fds[at])).collect();
        let _ = self.bell.read(&mut [0; 4096]);
        for (stream, _) in std::iter::from_fn(|| self.listener.accept().ok()).take(ACCEPTS_PER_TURN) {
            self.peers.extend(Peer::new(stream));
        }
        Ok(ready)
    }

    pub fn flush(&mut self) {
        for peer in &mut self.peers {
            if peer.write().is_err_and(|error| error.kind() != io::ErrorKind::WouldBlock) {
                // Reading will find the connection broken, after whatever the peer sent last.
                peer.outbox = Outbox::default();
            }
        }
    }

    /// Makes a client of the peer at `position`.
    pub fn add_follower(&mut self, position: usize) {
        let peer = &mut self.peers[position];
        peer.stage = Stage::Follower;
        peer.outbox.inherit(self.unclaimed.take().unwrap_or_default());
        self.followers.push(position);
    }

    /// Queues an update for every client.
    pub fn publish(&mut self, update: &Update) {
        self.unclaimed.iter_mut().for_each(|outbox| outbox.offer(update.clone()));
        for &position in &self.followers {
            self.peers[position].outbox.offer(update.clone());
        }
    }

    /// Queues an order for every wrapper of one attempt.
    pub fn order(&mut self, attempt: u32, order: &Order) {
        let bytes: Rc<[u8]> = frame(order).into();
        for peer in &mut self.peers {
            if matches!(peer.stage, Stage::Wrapper(theirs, _) if theirs == attempt) {
                peer.outbox.push(Rc::clone(&bytes));
            }
        }
    }

    /// Whether a client has yet to be sent something.
    pub fn owes_a_client(&self) -> bool {
        let is_owed = |peer: &Peer| peer.stage == Stage::Follower && !peer.outbox.is_empty();
        self.peers.iter().any(is_owed)
    }

    /// Drops the connections that are closed, and strangers who are too old or too many.
    fn sweep(&mut self) {
        let strangers = self.peers.iter().filter(|peer| peer.stage.is_stranger()).count();
        let mut excess = strangers.saturating_sub(MAX_STRANGERS);
        self.peers.retain(|peer| {
            if !peer.stage.is_stranger() {
                return peer.stage != Stage::Closed;
            }
            let stays = excess == 0 && peer.connected.elapsed() < STRANGER_TIMEOUT;
            excess = excess.saturating_sub(1);
            stays
        });
        self.followers =
            (0..self.peers.len()).filter(|&at| self.peers[at].stage == Stage::Follower).collect();
    }
}
