//! One connection to the master's port. Nothing here blocks.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::rc::Rc;
use std::time::Instant;

use crate::job::spec::TaskId;
use crate::launch::Secret;
use crate::launch::channel::handshake::{self, Block, MAGIC, Proofs};
use crate::launch::channel::{self, Gaps, MAX_REQUEST_BYTES, Request, Update, frame, frame_length};

/// How much may wait to be sent to a client before its tasks' output is left out, in bytes.
const MAX_BACKLOG_BYTES: usize = 1 << 20;
/// The longest first line of an HTTP request.
const MAX_REQUEST_LINE_BYTES: usize = 1024;

pub struct Peer {
    pub stream: TcpStream,
    pub stage: Stage,
    pub outbox: Outbox,
    pub connected: Instant,
    /// The part that has come of what `stage` waits for.
    inbox: Vec<u8>,
    frame_length: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Connected,
    /// A browser sends its request.
    Browsing,
    /// It is sent its page, and all else that it says is thrown away.
    Served,
    Calling,
    /// A caller owes this proof.
    Proving(Block),
    /// It holds the secret, and has yet to say what it is.
    Admitted,
    Wrapper(u32, TaskId),
    Follower,
    Closed,
}

impl Stage {
    /// Whether the peer has not shown that it holds the secret.
    pub fn is_stranger(self) -> bool {
        !matches!(self, Self::Admitted | Self::Wrapper(..) | Self::Follower | Self::Closed)
    }
}

/// Something that the master must answer.
pub enum Input {
    Request(Request),
    /// A browser wants this path.
    Get(String),
}

impl Peer {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        channel::tune(&stream)?;
        let (outbox, connected) = (Outbox::default(), Instant::now());
        Ok(Self { stream, stage: Stage::Connected, outbox, connected, inbox: Vec::new(), frame_length: None })
    }

    /// Reads up to the next input. `WouldBlock` means that the rest has not come; any other error ends the peer.
    pub fn read(&mut self, secret: &Secret) -> io::Result<Input> {
        loop {
            self.stage = match self.stage {
                Stage::Connected => match &self.take_array()? {
                    &MAGIC => Stage::Calling,
                    b"GET " => Stage::Browsing,
                    _ => return Err(io::ErrorKind::InvalidData.into()),
                },
                Stage::Calling => {
                    let (theirs, ours) = (self.take_array()?, handshake::nonce()?);
                    let proofs = Proofs::new(secret, &theirs, &ours);
                    self.outbox.push([ours, proofs.master].concat().into());
                    Stage::Proving(proofs.caller)
                }
                Stage::Proving(expected) => {
                    handshake::verify(&self.take_array()?, &expected)?;
                    Stage::Admitted
                }
                Stage::Admitted | Stage::Wrapper(..) | Stage::Follower => return self.take_request(),
                Stage::Browsing => return self.take_path(),
                Stage::Served => {
                    self.take(MAX_REQUEST_LINE_BYTES)?;
                    return Err(io::ErrorKind::WouldBlock.into());
                }
                Stage::Closed => return Err(io::ErrorKind::NotConnected.into()),
            };
        }
    }

    /// Sends what the socket has room for.
    pub fn write(&mut self) -> io::Result<()> {
        while let Some(bytes) = self.outbox.queue.front() {
            self.outbox.sent += self.stream.write(&bytes[self.outbox.sent..])?;
            if self.outbox.sent == bytes.len() {
                self.outbox.bytes -= std::mem::take(&mut self.outbox.sent);
                self.outbox.queue.pop_front();
                if self.stage == Stage::Served {
                    self.stream.shutdown(Shutdown::Write)?;
                }
            }
        }
        Ok(())
    }

    fn take_request(&mut self) -> io::Result<Input> {
        let length = match self.frame_length {
            Some(length) => length,
            None => frame_length(self.take_array()?, MAX_REQUEST_BYTES)?,
        };
        self.frame_length = Some(length);
        let body = self.take(length)?;
        self.frame_length = None;
        Ok(Input::Request(serde_json::from_slice(&body)?))
    }

    fn take_path(&mut self) -> io::Result<Input> {
        let end = self.fill(MAX_REQUEST_LINE_BYTES).err();
        let Some(length) = self.inbox.iter().position(|&byte| byte == b' ' || byte == b'?') else {
            return Err(end.unwrap_or_else(|| io::ErrorKind::InvalidData.into()));
        };
        self.stage = Stage::Served;
        Ok(Input::Get(String::from_utf8_lossy(&std::mem::take(&mut self.inbox)[..length]).into_owned()))
    }

    fn take_array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        self.take(N)?.try_into().map_err(|_| io::ErrorKind::InvalidData.into())
    }

    fn take(&mut self, length: usize) -> io::Result<Vec<u8>> {
        self.fill(length)?;
        Ok(std::mem::take(&mut self.inbox))
    }

    /// Reads no further than `length`, so that an idle peer holds no buffer.
    fn fill(&mut self, length: usize) -> io::Result<()> {
        let missing = length - self.inbox.len();
        self.inbox.reserve_exact(missing);
        let result = (&self.stream).take(missing as u64).read_to_end(&mut self.inbox);
        if result? < missing { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
    }
}

/// What waits to be sent. A message for many peers is held once.
#[derive(Default)]
pub struct Outbox {
    queue: VecDeque<Rc<[u8]>>,
    /// How much of the first message has been sent.
    sent: usize,
    bytes: usize,
    gaps: Gaps,
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn push(&mut self, bytes: Rc<[u8]>) {
        self.bytes += bytes.len();
        self.queue.push_back(bytes);
    }

    /// Queues an update for a client, leaving output out while the client lags.
    pub fn offer(&mut self, update: Update) {
        for update in self.gaps.admit(update, self.bytes < MAX_BACKLOG_BYTES) {
            self.push(frame(&update).into());
        }
    }

    /// Queues all that `other` has kept.
    pub fn inherit(&mut self, other: Self) {
        other.queue.into_iter().for_each(|bytes| self.push(bytes));
        self.gaps = other.gaps;
    }
}
