//! Whether a binary can run on the nodes, as far as that can be known before it is uploaded.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::thread;

use object::{Architecture, Object};
use serde_json::Value;

use super::Logs;
use crate::diagnostic::Failure;

/// In every build of this version, because this check holds it.
const MARK: &str = concat!("yarnfit ", env!("CARGO_PKG_VERSION"), " for the nodes");
const MOST_BYTES: u64 = 256 << 20;
const NODES_ASKED: usize = 8;
const HELP: &str =
    "name a Linux build of this version, for the nodes' processor and C library, with --node-binary";

/// The binary that runs on the nodes.
#[derive(Clone, Debug, Default)]
pub struct NodeBinary {
    /// `None` is the one that is running.
    pub path: Option<PathBuf>,
    /// Whether to upload it with no check.
    pub unchecked: bool,
}

/// A processor, and a version of glibc: the one that a binary needs, or that a node has.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Platform {
    processor: Option<Architecture>,
    glibc: Option<(u32, u32)>,
}

impl NodeBinary {
    pub(super) fn path(&self) -> Result<PathBuf, Failure> {
        let own = || {
            std::env::current_exe()
                .map_err(|error| Failure::new(format!("cannot find myself: {error}"), HELP))
        };
        self.path.clone().map_or_else(own, Ok)
    }

    /// Refuses a file that is not this program, or that none of the nodes that answer can run. A Docker
    /// image brings a C library of its own.
    pub(super) fn check(&self, logs: &Logs, in_docker: bool) -> Result<(), Failure> {
        if self.unchecked {
            return Ok(());
        }
        let path = self.path()?;
        let refusal = |why: String| format!("{} cannot run on the nodes: {why}", path.display());
        let mut needs = needs(&path).map_err(|why| Failure::new(refusal(why), HELP))?;
        needs.glibc = needs.glibc.filter(|_| !in_docker);
        let obstacles: Option<Vec<String>> =
            nodes(logs).into_iter().map(|node| obstacle(needs, node)).collect();
        let help = format!("{HELP}; or pass --no-node-check");
        obstacles.and_then(|mut all| all.pop()).map_or(Ok(()), |why| Err(Failure::new(refusal(why), help)))
    }
}

fn needs(path: &Path) -> Result<Platform, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    let elf = object::read::elf::ElfFile64::<object::Endianness>::parse(&*bytes)
        .map_err(|_| "it is not a 64-bit Linux executable")?;
    if memchr::memmem::find(&bytes, std::hint::black_box(MARK).as_bytes()).is_none() {
        return Err(format!("it is not yarnfit {}", env!("CARGO_PKG_VERSION")));
    }
    Ok(Platform { processor: Some(elf.architecture()), glibc: newest_glibc(&elf) })
}

/// The newest version of glibc that the loader will ask for.
fn newest_glibc(elf: &object::read::elf::ElfFile64) -> Option<(u32, u32)> {
    let (endian, sections) = (elf.endian(), elf.elf_section_table());
    let (mut libraries, link) = sections.gnu_verneed(endian, elf.data()).ok()??;
    let strings = sections.strings(endian, elf.data(), link).ok()?;
    let mut newest = None;
    while let Some((_, mut versions)) = libraries.next().ok()? {
        while let Some(version) = versions.next().ok()? {
            let is_weak = version.vna_flags.get(endian).contains(object::elf::VER_FLG_WEAK);
            let name = str::from_utf8(version.name(endian, strings).ok()?).ok()?;
            let mut numbers =
                name.strip_prefix("GLIBC_").unwrap_or_default().split('.').map_while(|n| n.parse().ok());
            newest = newest.max(numbers.next().zip(numbers.next()).filter(|_| !is_weak));
        }
    }
    newest
}

/// What some nodes say of themselves. YARN does not record this, but each NodeManager's JVM knows.
fn nodes(logs: &Logs) -> Vec<Platform> {
    let listing = logs.ask_manager("nodes?states=RUNNING").unwrap_or_default();
    let all = listing["nodes"]["node"].as_array().map_or(&[][..], Vec::as_slice);
    let ask = |node: &Value| {
        let address = node["nodeHTTPAddress"].as_str()?;
        let reply: Value =
            logs.json(&format!("{}://{address}/jmx?qry=java.lang:type=OperatingSystem", logs.scheme)).ok()?;
        Some(platform(reply["beans"][0]["Arch"].as_str()?, reply["beans"][0]["Version"].as_str()?))
    };
    thread::scope(|scope| {
        let some = all.iter().step_by(all.len().div_ceil(NODES_ASKED).max(1));
        let threads: Vec<_> = some.map(|node| scope.spawn(|| ask(node))).collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()?).collect()
    })
}

/// A node's platform, from Java's name for its processor and the release of its kernel. Only the kernels
/// of enterprise distributions tell which glibc goes with them.
fn platform(processor: &str, kernel: &str) -> Platform {
    const GLIBC: [(&str, u32); 6] =
        [(".el7", 17), (".el8", 28), (".el9", 34), (".el10", 39), (".amzn2.", 26), (".amzn2023.", 34)];
    let processor = match processor {
        "amd64" | "x86_64" => Some(Architecture::X86_64),
        "aarch64" => Some(Architecture::Aarch64),
        "ppc64le" | "ppc64" => Some(Architecture::PowerPc64),
        "s390x" => Some(Architecture::S390x),
        _ => None,
    };
    Platform {
        processor,
        glibc: GLIBC.iter().find(|(tag, _)| kernel.contains(tag)).map(|&(_, minor)| (2, minor)),
    }
}

fn obstacle(needs: Platform, node: Platform) -> Option<String> {
    if let Some((built, has)) = needs.processor.zip(node.processor).filter(|(built, has)| built != has) {
        return Some(format!("it is built for {built:?}, and they are {has:?}"));
    }
    let (needed, has) = needs.glibc.zip(node.glibc).filter(|(needed, has)| needed > has)?;
    Some(format!("it needs glibc {}.{}, and their distribution has {}.{}", needed.0, needed.1, has.0, has.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_refuses_another_processor_or_a_newer_glibc() {
        let needs = Platform { processor: Some(Architecture::X86_64), glibc: Some((2, 28)) };
        let on = |processor, kernel| obstacle(needs, platform(processor, kernel));
        assert_eq!(on("aarch64", "6.1.0").unwrap(), "it is built for X86_64, and they are Aarch64");
        assert_eq!(
            on("amd64", "3.10.0-1160.el7.x86_64").unwrap(),
            "it needs glibc 2.28, and their distribution has 2.17"
        );
        assert_eq!(on("amd64", "4.18.0-513.el8_9.x86_64"), None);
        assert_eq!(on("riscv64", "5.15.0-91-generic"), None);
    }

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn this_program_is_recognised_and_others_are_not() {
        assert!(needs(&std::env::current_exe().unwrap()).unwrap().glibc >= Some((2, 2)));
        assert!(needs(Path::new("/bin/sh")).unwrap_err().starts_with("it is not yarnfit"));
        assert_eq!(needs(Path::new(file!())).unwrap_err(), "it is not a 64-bit Linux executable");
    }
}
