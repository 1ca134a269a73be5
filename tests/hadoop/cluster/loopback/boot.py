"""Starts daemons in order, and asks them whether they are ready."""

import getpass
import json
import subprocess
import urllib.request
from collections.abc import Sequence
from functools import partial
from typing import Any

from .daemons import Cluster
from .system import die, listens, program

Reply = dict[str, Any]


def boot(cluster: Cluster) -> None:
    if "zk" in cluster.daemons:
        start(cluster, "zk")
    for name in cluster.named("rm") + cluster.named("nm"):
        cluster.spawn(name)
    if "nn" in cluster.daemons:
        if cluster.spawn("nn", "-format", "-nonInteractive").wait():
            die(f"could not format HDFS; see {cluster.log('nn')}")
        cluster.spawn("nn")
        cluster.spawn("dn")
    if "jhs" in cluster.daemons:
        cluster.spawn("jhs")
    wait_ready(cluster, list(cluster.daemons))
    cluster.wait("an active ResourceManager", partial(active_rm, cluster), list(cluster.daemons))
    if "nn" in cluster.daemons:
        make_homes(cluster)


def start(cluster: Cluster, name: str) -> None:
    cluster.spawn(name)
    wait_ready(cluster, [name])


def wait_ready(cluster: Cluster, names: Sequence[str]) -> None:
    for name in names:
        cluster.wait(name, partial(is_ready, cluster, name), names)


def is_ready(cluster: Cluster, name: str) -> bool:
    daemon = cluster.daemons[name]
    if name in ("rm1", "rm2"):
        # A standby does not listen for RPC.
        return ha_state(cluster, name) in ("ACTIVE", "STANDBY")
    if not listens(daemon.rpc):
        return False
    if name == "rm":
        return ha_state(cluster, name) == "ACTIVE"
    if name.startswith("nm"):
        rm = active_rm(cluster)
        node = http(cluster, f"{cluster.daemons[rm].web}/ws/v1/cluster/nodes/{daemon.rpc}") if rm else None
        is_running = node is not None and node["node"]["state"] == "RUNNING"
        return is_running and http(cluster, f"{daemon.web}/ws/v1/node/info") is not None
    if name in ("nn", "dn"):
        query = "jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState"
        beans = (http(cluster, f"{cluster.daemons['nn'].web}/{query}") or {}).get("beans", [])
        return any(name == "nn" or (bean["CapacityTotal"] and bean["FSState"] == "Operational") for bean in beans)
    return True


def ha_state(cluster: Cluster, name: str) -> str | None:
    reply = http(cluster, f"{cluster.daemons[name].web}/ws/v1/cluster/info") if cluster.alive(name) else None
    return reply["clusterInfo"]["haState"] if reply and reply["clusterInfo"]["state"] == "STARTED" else None


def active_rm(cluster: Cluster) -> str | None:
    return next((name for name in cluster.named("rm") if ha_state(cluster, name) == "ACTIVE"), None)


def make_homes(cluster: Cluster) -> None:
    me = getpass.getuser()
    calls = ["tmp?op=MKDIRS", "tmp?op=SETPERMISSION&permission=1777"]
    for user in (me, "alice"):
        calls += [f"user/{user}?op=MKDIRS", f"user/{user}?op=SETOWNER&owner={user}"]
    caller = "" if cluster.kerberos else f"&user.name={me}"
    for call in calls:
        url = f"{cluster.daemons['nn'].web}/webhdfs/v1/{call}{caller}"
        if http(cluster, url, "PUT", ticket="hdfs") is None:
            die(f"PUT {url} failed")


def http(cluster: Cluster, url: str, method: str = "GET", ticket: str = "user") -> Reply | None:
    """The JSON reply, or None if there is none yet."""
    try:
        if cluster.kerberos:
            curl = [program("curl", "curl"), "-sf", "-m10", "--noproxy", "*", "--negotiate", "-u:", "-X", method, url]
            body = subprocess.check_output(curl, env=cluster.client_env(ticket))
        else:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(urllib.request.Request(url, method=method), timeout=10) as reply:
                body = reply.read()
        return dict(json.loads(body or "{}"))
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None
