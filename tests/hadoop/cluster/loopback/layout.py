"""Decides a new cluster's daemons and addresses, and writes its conf directory."""

import shlex
import socket
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from . import kerberos
from .daemons import Cluster, Daemon
from .system import free_ports, jars

Settings = dict[str, object]

CAPACITY = "yarn.scheduler.capacity."
YARN = "org.apache.hadoop.yarn."
HDFS = "org.apache.hadoop.hdfs."
LOG4J = """\
log4j.rootLogger=${cluster.log},console
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.PatternLayout
log4j.appender.console.layout.ConversionPattern=%d{ISO8601} %p %c{1}: %m%n
log4j.logger.org.apache.hadoop.util.NativeCodeLoader=ERROR
cluster.log=WARN
"""


@dataclass
class Options:
    """The options of `cluster start`."""

    nodes: int
    node_memory: int
    node_vcores: int
    node_gpus: int
    scheduler: Path | None
    settings: list[tuple[str, str]]
    hdfs: bool
    recovery: bool
    ha: bool
    log_server: bool


class Layout:
    def __init__(self, cluster: Cluster, options: Options) -> None:
        self.cluster, self.options = cluster, options
        self.ports = free_ports()
        self.site: Settings = {}
        self.own: dict[str, Settings] = {}
        """The keys of yarn-site.xml that differ between daemons."""

    def write(self) -> None:
        cluster, options = self.cluster, self.options
        (cluster.conf / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")
        (cluster.conf / "log4j.properties").write_text(LOG4J)
        exports = (f"export {key}={shlex.quote(value)}\n" for key, value in cluster.client_env().items())
        (cluster.dir / "env").write_text("".join(exports))
        hosts = [f"127.0.0.{11 + index}" for index in range(options.nodes)]
        if cluster.kerberos:
            kerberos.start_realm(cluster, self.address("127.0.0.1"), hosts)
            self.site |= kerberos.settings(cluster)
        if options.ha:
            self.add_zookeeper()
        if options.hdfs:
            self.add_hdfs()
        if options.log_server:
            self.add_log_server()
        self.add_managers()
        self.add_nodes(hosts)
        self.site |= dict(options.settings)
        self.write_scheduler(self.take(CAPACITY))
        self.write_sites()

    def address(self, host: str = "localhost") -> str:
        return f"{host}:{next(self.ports)}"

    def take(self, prefix: str) -> Settings:
        return {key: self.site.pop(key) for key in list(self.site) if key.startswith(prefix)}

    def add_zookeeper(self) -> None:
        address, file = self.address("127.0.0.1"), self.cluster.conf / "zoo.cfg"
        file.write_text(
            f"dataDir={self.cluster.dir}/zk/data\nclientPortAddress=127.0.0.1\ntickTime=1000\n"
            f"clientPort={address.split(':')[1]}\nadmin.enableServer=false\n"
        )
        self.cluster.daemons["zk"] = Daemon(["org.apache.zookeeper.server.ZooKeeperServerMain", str(file)], address)
        self.site |= {
            "hadoop.zk.address": address,
            "yarn.resourcemanager.zk-address": address,
            "yarn.resourcemanager.ha.enabled": True,
            "yarn.resourcemanager.ha.rm-ids": "rm1,rm2",
            "yarn.resourcemanager.cluster-id": "yarnfit",
            "yarn.resourcemanager.store.class": YARN + "server.resourcemanager.recovery.ZKRMStateStore",
        }

    def add_hdfs(self) -> None:
        root, rpc, web, datanode = self.cluster.dir, self.address(), self.address(), self.address()
        self.site |= {
            "fs.defaultFS": f"hdfs://{rpc}",
            "dfs.replication": 1,
            "dfs.namenode.safemode.extension": 0,
            "dfs.namenode.http-address": web,
            "dfs.namenode.name.dir": f"file://{root}/nn/data",
            "dfs.datanode.data.dir": f"file://{root}/dn/data",
            "dfs.datanode.hostname": "localhost",
            "dfs.datanode.address": self.address(),
            "dfs.datanode.http.address": self.address(),
            "dfs.datanode.ipc.address": datanode,
        }
        self.cluster.daemons["nn"] = Daemon([HDFS + "server.namenode.NameNode"], rpc, f"http://{web}")
        self.cluster.daemons["dn"] = Daemon([HDFS + "server.datanode.DataNode"], datanode)
        # The HDFS jar has no web pages, yet its servers need the folders. JMX and WebHDFS work without pages.
        for pages in ("nn/conf/webapps/hdfs", "dn/conf/webapps/datanode"):
            (root / pages).mkdir(parents=True)

    def add_log_server(self) -> None:
        root, rpc, web = self.cluster.dir, self.address(), self.address()
        self.site |= {
            "yarn.log-aggregation-enable": True,
            "yarn.nodemanager.remote-app-log-dir": f"file://{root}/jhs/logs",
            "yarn.log.server.url": f"http://{web}/jobhistory/logs",
        }
        # As flags, because mapred-default.xml would win over the site files that we write.
        flags = {"address": rpc, "webapp.address": web, "admin.address": self.address()}
        flags |= {key: f"file://{root}/jhs/{key}" for key in ("done-dir", "intermediate-done-dir")}
        defines = [f"-Dmapreduce.jobhistory.{key}={value}" for key, value in flags.items()]
        main = "org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer"
        self.cluster.daemons["jhs"] = Daemon([main, *defines], rpc, f"http://{web}")

    def add_managers(self) -> None:
        cluster, options = self.cluster, self.options
        self.site |= {
            "hadoop.tmp.dir": f"{cluster.dir}/tmp",
            "yarn.application.classpath": f"{cluster.conf},{jars(cluster.hadoop)[0].parent}/*",
            "yarn.resourcemanager.bind-host": "127.0.0.1",
            "yarn.resourcemanager.connect.retry-interval.ms": 1000,
        }
        if options.recovery or options.ha:
            self.site["yarn.resourcemanager.recovery.enabled"] = True
            self.site["yarn.resourcemanager.fs.state-store.uri"] = f"file://{cluster.dir}/rm-state"
        for name in ["rm1", "rm2"] if options.ha else ["rm"]:
            services = ("", "scheduler.", "resource-tracker.", "admin.", "webapp.", "webapp.https.")
            keys = {"hostname": "localhost"} | {f"{service}address": self.address() for service in services}
            suffix = f".{name}" if options.ha else ""
            self.site |= {f"yarn.resourcemanager.{key}{suffix}": value for key, value in keys.items()}
            if options.ha:
                self.own[name] = {"yarn.resourcemanager.ha.id": name}
            main = YARN + "server.resourcemanager.ResourceManager"
            cluster.daemons[name] = Daemon([main], keys["address"], f"http://{keys['webapp.address']}")

    def add_nodes(self, hosts: list[str]) -> None:
        self.site |= {
            "yarn.nodemanager.resource.memory-mb": self.options.node_memory,
            "yarn.nodemanager.resource.cpu-vcores": self.options.node_vcores,
            "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": 100,
            # Left true, a node leaves memory limits to cgroups, of which there are none here, and kills nothing.
            "yarn.nodemanager.resource.memory.enforced": False,
            "yarn.nodemanager.vmem-check-enabled": False,
        }
        if self.options.node_gpus:
            self.site["yarn.resource-types"] = "yarn.io/gpu"
            self.site["yarn.nodemanager.resource-type.yarn.io/gpu"] = self.options.node_gpus
        for number, host in enumerate(hosts, 1):
            name = f"nm{number}"
            home = self.cluster.dir / name
            keys = {"hostname": host, "bind-host": host, "recovery.dir": f"{home}/recovery"}
            keys |= {"local-dirs": f"{home}/local", "log-dirs": f"{home}/userlogs"}
            services = ("", "localizer.", "webapp.", "collector-service.")
            keys |= {f"{service}address": self.address(host) for service in services}
            self.own[name] = {f"yarn.nodemanager.{key}": value for key, value in keys.items()}
            main = YARN + "server.nodemanager.NodeManager"
            self.cluster.daemons[name] = Daemon([main], keys["address"], f"http://{keys['webapp.address']}")

    def write_scheduler(self, overrides: Settings) -> None:
        file = self.cluster.conf / "capacity-scheduler.xml"
        if self.options.scheduler:
            head, end, tail = self.options.scheduler.read_bytes().rpartition(b"</configuration>")
            file.write_bytes(head + properties(overrides).encode() + end + tail)
            return
        queues: Settings = {CAPACITY + "root.queues": "default", CAPACITY + "root.default.capacity": 100}
        if self.options.node_gpus:
            queues[CAPACITY + "resource-calculator"] = YARN + "util.resource.DominantResourceCalculator"
        write_conf(file, queues | overrides)

    def write_sites(self) -> None:
        conf, yarn = self.cluster.conf, self.take("yarn.")
        write_conf(conf / "yarn-site.xml", yarn)
        write_conf(conf / "hdfs-site.xml", self.take("dfs."))
        write_conf(conf / "core-site.xml", self.site)
        for name, keys in self.own.items():
            write_conf(self.cluster.dir / name / "conf/yarn-site.xml", yarn | keys)


def properties(settings: Settings) -> str:
    texts = {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in settings.items()}
    line = "  <property><name>{}</name><value>{}</value></property>\n"
    return "".join(line.format(escape(key), escape(text)) for key, text in texts.items())


def write_conf(file: Path, settings: Settings) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    body = properties(settings)
    file.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n<configuration>\n{body}</configuration>\n')
