//! Both ends prove that they hold the secret, without sending it.
//!
//! The caller sends [`MAGIC`] and a nonce. The master answers with its own nonce and its proof, and the
//! caller with its proof. A proof is an HMAC-SHA256 of the side's name and both nonces, so that it is of no
//! use in another connection or the other direction.

use std::io;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::launch::Secret;

/// The first bytes of a call. They tell it from a request for the tracking page.
pub const MAGIC: [u8; 4] = *b"YFT1";

/// A nonce or a proof.
pub type Block = [u8; 32];

/// The proofs that belong to one connection.
pub struct Proofs {
    pub master: Block,
    pub caller: Block,
}

impl Proofs {
    pub fn new(secret: &Secret, callers_nonce: &Block, masters_nonce: &Block) -> Self {
        let proof = |side: &[u8]| {
            let mac = Hmac::<Sha256>::new_from_slice(&secret.0).expect("HMAC takes a key of any length");
            mac.chain_update(side)
                .chain_update(callers_nonce)
                .chain_update(masters_nonce)
                .finalize()
                .into_bytes()
        };
        Self { master: proof(b"master").into(), caller: proof(b"caller").into() }
    }
}

pub fn nonce() -> io::Result<Block> {
    let mut nonce = Block::default();
    getrandom::fill(&mut nonce).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(nonce)
}

pub fn verify(given: &Block, expected: &Block) -> io::Result<()> {
    if given.ct_eq(expected).into() {
        return Ok(());
    }
    Err(io::Error::new(io::ErrorKind::PermissionDenied, "the other end does not hold the job's secret"))
}
