"""The subcommands."""

import argparse
import os
import shutil
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

from . import boot
from .daemons import Cluster
from .layout import HDFS, YARN, Layout, Options
from .system import die, jars

RELEASES = {"3.3": "3.3.6", "3.4": "3.4.3", "3.5": "3.5.0"}
MOST_NODES = 200
TOOLS = {
    "yarn": {
        "application": [YARN + "client.cli.ApplicationCLI", "application"],
        "jar": ["org.apache.hadoop.util.RunJar"],
        "logs": [YARN + "client.cli.LogsCLI"],
        "node": [YARN + "client.cli.NodeCLI"],
        "queue": [YARN + "client.cli.QueueCLI"],
        "rmadmin": [YARN + "client.cli.RMAdminCLI"],
    },
    "hdfs": {"dfs": ["org.apache.hadoop.fs.FsShell"], "dfsadmin": [HDFS + "tools.DFSAdmin"]},
}


def main() -> None:
    args = parser().parse_args()
    args.run(args)


def start(args: argparse.Namespace) -> None:
    options = Options(**{option.name: getattr(args, option.name) for option in fields(Options)})
    if not 0 <= options.nodes <= MOST_NODES:
        die(f"--nodes must be between 0 and {MOST_NODES}")
    if options.scheduler and not options.scheduler.is_file():
        die(f"{options.scheduler} is not a file")
    if options.log_server and args.kerberos:
        die("--log-server does not work with --kerberos")
    jars(args.hadoop)
    clear(args.dir, options.scheduler)
    began, cluster = time.monotonic(), Cluster(args.dir, args.hadoop, args.kerberos)
    cluster.save()
    signal.signal(signal.SIGTERM, lambda *_: die("terminated"))
    try:
        Layout(cluster, options).write()
        boot.boot(cluster)
        status(args)
        print(
            f"Hadoop {args.hadoop} ready in {time.monotonic() - began:.0f} s. To use it: . {args.dir}/env", flush=True
        )
        if args.hold:
            sys.stdin.read()
    except BaseException:
        stop(args)
        raise
    if args.hold:
        stop(args)
        shutil.rmtree(args.dir, ignore_errors=True)


def clear(directory: Path, keep: Path | None) -> None:
    """Makes the folders of a new cluster, where there is nothing or a stopped one."""
    if (directory / "cluster.json").exists():
        old = Cluster.load(directory)
        if any(map(old.alive, old.daemons)):
            die(f"a cluster is running in {directory}: stop it first")
        old.stop()
        folders = [directory / name for name in [*old.daemons, "conf", "logs", "tmp", "rm-state", "kdc"]]
        if keep and any(map(keep.is_relative_to, folders)):
            die(f"{keep} would be wiped with the old cluster: copy it elsewhere")
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
    elif directory.exists() and any(directory.iterdir()):
        die(f"{directory} is not empty and holds no cluster")
    for name in ("conf", "logs", "tmp"):
        (directory / name).mkdir(parents=True)


def stop(args: argparse.Namespace) -> None:
    Cluster.load(args.dir).stop()


def status(args: argparse.Namespace) -> None:
    cluster = Cluster.load(args.dir)
    for name, daemon in cluster.daemons.items():
        state = f"pid {daemon.pid}" if cluster.alive(name) else "down"
        role = boot.ha_state(cluster, name) if name in ("rm1", "rm2") else None
        print(f"{name:4} {state:11} {daemon.rpc:17} {daemon.web} {role or ''}".rstrip())


def kill(args: argparse.Namespace) -> None:
    cluster = Cluster.load(args.dir)
    name = pick(cluster, args.daemon)
    cluster.send(name, signal.Signals["SIG" + args.signal])
    if args.containers:
        cluster.end_containers(name)


def restart(args: argparse.Namespace) -> None:
    cluster = Cluster.load(args.dir)
    name = pick(cluster, args.daemon)
    cluster.send(name, signal.SIGKILL)
    boot.start(cluster, name)


def pick(cluster: Cluster, name: str) -> str:
    if name == "rm" and name not in cluster.daemons:
        return boot.active_rm(cluster) or die("no ResourceManager is active: name rm1 or rm2")
    return name if name in cluster.daemons else die(f"no daemon `{name}`; there are: {', '.join(cluster.daemons)}")


def tool(args: argparse.Namespace) -> None:
    cluster, known = Cluster.load(args.dir), TOOLS[args.command]
    if args.tool not in known and "." not in args.tool:
        die(f"{args.command} tools: {', '.join(known)}, or a main class")
    argv = [*cluster.jvm(), *known.get(args.tool, [args.tool]), *args.args]
    os.execve(argv[0], argv, {**os.environ, **cluster.client_env(), "CLASSPATH": cluster.classpath()})


def classpath(args: argparse.Namespace) -> None:
    print(*jars(args.hadoop), sep=":")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="cluster", description="A real Hadoop cluster on loopback.")
    commands = top.add_subparsers(dest="command", required=True)

    def command(name: str, run: Callable[[argparse.Namespace], None], text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text)
        sub.set_defaults(run=run)
        if run is not classpath:
            sub.add_argument("dir", metavar="DIR", type=absolute)
        if run in (start, classpath):
            sub.add_argument("--hadoop", type=release, default="3.4", help="3.3, 3.4 (default), 3.5 or a release")
        if run in (kill, restart):
            sub.add_argument("daemon", help="rm (with --ha: the active one), rm1, rm2, nm1, nm2, nn, dn, ...")
        if run is tool:
            sub.add_argument("tool")
            sub.add_argument("args", nargs=argparse.REMAINDER)
        return sub

    add_start_options(command("start", start, "start a fresh cluster and wait until it is ready"))
    command("stop", stop, "end the daemons and their containers")
    command("status", status, "list the daemons and their addresses")
    sub = command("kill", kill, "send one daemon a signal")
    sub.add_argument("--signal", choices=["KILL", "TERM", "STOP", "CONT"], default="KILL")
    sub.add_argument("--containers", action="store_true", help="end a node's containers too, as if its machine died")
    command("restart", restart, "kill one daemon if it runs, start it on the same ports and wait for it")
    command("yarn", tool, "run one of Hadoop's yarn tools, or a main class, against the cluster")
    command("hdfs", tool, "run one of Hadoop's hdfs tools against the cluster")
    command("classpath", classpath, "print the jars of a release")
    return top


def add_start_options(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--nodes", type=int, default=2, metavar="N", help="NodeManagers (default 2)")
    sub.add_argument("--node-memory", type=int, default=8192, metavar="MB", help="default 8192")
    sub.add_argument("--node-vcores", type=int, default=8, metavar="N", help="default 8")
    sub.add_argument("--node-gpus", type=int, default=0, metavar="N", help="yarn.io/gpu, as a plain counter")
    sub.add_argument("--scheduler", type=absolute, metavar="XML", help="default: one queue, root.default")
    sub.add_argument("--set", dest="settings", type=setting, action="append", default=[], metavar="KEY=VALUE")
    sub.add_argument("--no-hdfs", dest="hdfs", action="store_false", help="no NameNode or DataNode")
    sub.add_argument("--recovery", action="store_true", help="applications survive a ResourceManager restart")
    sub.add_argument("--ha", action="store_true", help="two ResourceManagers and ZooKeeper; implies --recovery")
    sub.add_argument("--kerberos", action="store_true", help="MIT KDC; secure RPC, HDFS and web ports")
    sub.add_argument("--log-server", action="store_true", help="log aggregation and a JobHistory server")
    sub.add_argument("--hold", action="store_true", help="stay until stdin closes, then stop and remove the cluster")


def absolute(text: str) -> Path:
    return Path(text).resolve()


def release(text: str) -> str:
    return RELEASES.get(text, text)


def setting(text: str) -> tuple[str, str]:
    key, value = text.split("=", 1)
    return key, value
