//! Finds and reads conf directories, job files and snapshots.

pub mod conf;
pub mod job;
pub mod snapshot;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::diagnostic::Failure;

/// The largest file that we read, in bytes.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// The bytes of a file, or of standard input for `-`. `what` names it in a failure: `job file`.
pub fn read(path: &Path, what: &str) -> Result<Vec<u8>, Failure> {
    let cannot = |cause: String, help| {
        Failure::new(format!("cannot read the {what} {}: {cause}", path.display()), help)
    };
    let bytes =
        read_capped(path).map_err(|error| cannot(error.to_string(), "check the path and its permissions"))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let cause = format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(cannot(cause, "check that this is the file you meant"));
    }
    Ok(bytes)
}

fn read_capped(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path == Path::new("-") {
        io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        bytes.reserve(file.metadata()?.len().min(MAX_FILE_BYTES) as usize);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
