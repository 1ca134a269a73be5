"""A cluster's processes, recorded in its cluster.json."""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .system import birth, die, jars, java

PATIENCE_SECONDS = 300
OPENED = (
    "java.io java.lang java.lang.reflect java.math java.net java.nio java.text java.util "
    "java.util.concurrent java.util.zip sun.nio.ch sun.security.util sun.security.x509"
)
JVM_FLAGS = [
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Xms48m",
    "-Xmx384m",
    "-Djava.net.preferIPv4Stack=true",
    "--add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED.split()),
]


@dataclass
class Daemon:
    args: list[str]
    """A main class and its arguments. For the KDC, a program."""
    rpc: str
    web: str = ""
    env: dict[str, str] = field(default_factory=dict)
    pid: int = 0
    birth: str | None = None
    containers: list[int] = field(default_factory=list)


@dataclass
class Cluster:
    dir: Path
    hadoop: str
    kerberos: bool
    daemons: dict[str, Daemon] = field(default_factory=dict)

    @classmethod
    def load(cls, directory: Path) -> "Cluster":
        if not (directory / "cluster.json").exists():
            die(f"{directory} holds no cluster")
        state = json.loads((directory / "cluster.json").read_text())
        daemons = {name: Daemon(**fields) for name, fields in state["daemons"].items()}
        return cls(directory, state["hadoop"], state["kerberos"], daemons)

    def save(self) -> None:
        draft = self.dir / "cluster.json.new"
        draft.write_text(json.dumps(asdict(self), indent=1, default=str) + "\n")
        draft.replace(self.dir / "cluster.json")

    @property
    def conf(self) -> Path:
        return self.dir / "conf"

    def named(self, prefix: str) -> list[str]:
        return [name for name in self.daemons if name.startswith(prefix)]

    def client_env(self, ticket: str = "user") -> dict[str, str]:
        env = {"HADOOP_CONF_DIR": str(self.conf)}
        if self.kerberos:
            env["KRB5_CONFIG"] = f"{self.conf}/krb5.conf"
            env["KRB5CCNAME"] = f"FILE:{self.dir}/kdc/{ticket}.ccache"
        return env

    def jvm(self) -> list[str]:
        # The hosts file keeps the JVM away from DNS, and makes this machine's name mean 127.0.0.1.
        own = [f"-Djdk.net.hosts.file={self.conf}/hosts", f"-Djava.io.tmpdir={self.dir}/tmp"]
        if self.kerberos:
            own.append(f"-Djava.security.krb5.conf={self.conf}/krb5.conf")
        return [str(java()), *JVM_FLAGS, *own]

    def classpath(self, *first: Path) -> str:
        return ":".join(map(str, [*first, self.conf, *jars(self.hadoop)]))

    def spawn(self, name: str, *more_args: str) -> subprocess.Popen[bytes]:
        daemon, home = self.daemons[name], self.dir / name
        home.mkdir(exist_ok=True)
        # Containers inherit part of this environment, so the caller's tickets and settings stay out of it.
        env = {key: os.environ[key] for key in ("PATH", "HOME", "USER", "LANG", "TZ") if key in os.environ}
        env |= {"HADOOP_CONF_DIR": str(self.conf), "MALLOC_ARENA_MAX": "4", **daemon.env}
        argv = [*daemon.args, *more_args]
        if name != "kdc":
            env |= {"CLASSPATH": self.classpath(home / "conf"), "JAVA_HOME": str(java().parents[1])}
            argv = [*self.jvm(), "-Dcluster.log=INFO", f"-Dhadoop.log.dir={self.dir}/logs", *argv]
        with self.log(name).open("ab") as log:
            child = subprocess.Popen(
                argv, cwd=home, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        daemon.pid, daemon.birth = child.pid, birth(child.pid)
        self.save()
        return child

    def log(self, name: str) -> Path:
        return self.dir / "logs" / f"{name}.log"

    def alive(self, name: str) -> bool:
        daemon = self.daemons[name]
        return daemon.birth is not None and birth(daemon.pid) == daemon.birth and self.owns(daemon.pid)

    def owns(self, pid: int) -> bool:
        """Every daemon and container works in a directory below the cluster's."""
        try:
            return Path(f"/proc/{pid}/cwd").readlink().is_relative_to(self.dir)
        except OSError:
            return False

    def send(self, name: str, number: signal.Signals) -> None:
        """Signals a daemon and, if that ends it, waits."""
        self.note_containers(name)
        daemon = self.daemons[name]
        if self.alive(name):
            os.kill(daemon.pid, number)
            if number in (signal.SIGKILL, signal.SIGTERM):
                self.wait(f"{name} to end", lambda: birth(daemon.pid) is None)
        self.save()

    def note_containers(self, name: str) -> None:
        """Records the process ids of a NodeManager's containers, which it forgets when it restarts."""
        known = set(self.daemons[name].containers)
        for path in (self.dir / name).glob("local/nmPrivate/application_*/container_*/*.pid"):
            with contextlib.suppress(OSError, ValueError):
                known.add(int(path.read_text()))
        self.daemons[name].containers = sorted(known)

    def end_containers(self, name: str) -> None:
        """Each container is a session led by its recorded process, which may have gone already."""
        sessions, self.daemons[name].containers = self.daemons[name].containers, []
        for pid in (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdigit()):
            with contextlib.suppress(OSError):
                session = os.getsid(pid)
                if session in sessions and (self.owns(pid) or self.owns(session)):
                    os.kill(pid, signal.SIGKILL)
        self.save()

    def stop(self) -> None:
        for name in reversed(self.daemons):
            self.send(name, signal.SIGKILL)
            self.end_containers(name)

    def wait(self, what: str, condition: Callable[[], object], watched: Sequence[str] = ()) -> None:
        """Waits for a condition, and gives up at once if one of the watched daemons exits."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            for name in watched:
                if not self.alive(name):
                    die(f"{name} exited; from {self.log(name)}:\n{complaints(self.log(name))}")
            if time.monotonic() > deadline:
                die(f"timed out waiting for {what}; see {self.dir}/logs")
            time.sleep(0.25 if watched else 0.02)


def complaints(log: Path) -> str:
    lines = log.read_text(errors="replace").splitlines()
    telling = [line[:300] for line in lines if not any(mark in line for mark in ("\t", " INFO ", "STARTUP_MSG"))]
    return "\n".join(telling[-12:])
