"""What the cluster needs of this machine: programs, jars, ports and facts about processes."""

import fcntl
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

POM = Path(__file__).resolve().parents[1] / "pom.xml"


def die(message: str) -> NoReturn:
    sys.exit(f"cluster: {message}")


def program(name: str, package: str) -> str:
    path = shutil.which(name, path=os.environ.get("PATH", "") + ":/usr/sbin:/sbin")
    return path or die(f"`{name}` not found: install {package}")


def java() -> Path:
    home = os.environ.get("JAVA_HOME")
    return Path(f"{home}/bin/java" if home else program("java", "JDK 17")).resolve()


def jars(release: str) -> list[Path]:
    """The jars of one release, in Maven's order, resolved into the cache on first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "yarnfit-cluster"
    lib, index = cache / release, cache / f"{release}.txt"
    lib.mkdir(parents=True, exist_ok=True)
    with (cache / f"{release}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not index.exists():
            found = resolve(release)
            for jar in found:
                shutil.copyfile(jar, lib / jar.name)
            index.write_text("\n".join(jar.name for jar in found))
    return [lib / name for name in index.read_text().split()]


def resolve(release: str) -> list[Path]:
    print(f"cluster: resolving Hadoop {release} (first use)", file=sys.stderr)
    with tempfile.TemporaryDirectory() as project:
        shutil.copy(POM, project)
        goal = [f"-Dhadoop.version={release}", "dependency:build-classpath", "-Dmdep.outputFile=classpath"]
        maven = [program("mvn", "Maven"), "-B", "-q", *goal]
        if subprocess.run(maven, cwd=project, stdout=sys.stderr, check=False).returncode:
            die(f"Maven could not resolve Hadoop {release}")
        classpath = Path(project, "classpath").read_text().strip().split(":")
    # The tests jars carry site files of their own.
    return [Path(jar) for jar in classpath if not jar.endswith("-tests.jar")]


def free_ports() -> Iterator[int]:
    """Unused ports from below the ephemeral range, so that no outgoing connection takes one meanwhile."""
    ephemeral = int(Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()[0])
    candidates = list(range(10000, ephemeral if ephemeral > 12000 else 32768))
    random.shuffle(candidates)
    for port in candidates:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        yield port


def listens(address: str) -> bool:
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def birth(pid: int) -> str | None:
    """When a live process started. With its id, that names the process even after ids are reused."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] in "ZX" else fields[19]
