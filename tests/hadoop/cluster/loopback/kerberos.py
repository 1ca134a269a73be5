"""A realm of the cluster's own, served by MIT's KDC."""

import getpass
import secrets
import subprocess

from . import boot
from .daemons import Cluster, Daemon
from .system import die, program

REALM = "YARNFIT.TEST"
PACKAGES = "krb5-kdc, krb5-admin-server and krb5-user"
CLIENT_CONF = """\
[libdefaults]
 default_realm = {realm}
 dns_lookup_kdc = false
 dns_lookup_realm = false
 dns_canonicalize_hostname = false
 rdns = false
 qualify_shortname = ""
 udp_preference_limit = 1
[realms]
 {realm} = {{
  kdc = {address}
 }}
"""
KDC_CONF = """\
[kdcdefaults]
 kdc_listen = {address}
 kdc_tcp_listen = {address}
[realms]
 {realm} = {{
  database_name = {home}/db
  key_stash_file = {home}/stash
 }}
[logging]
 default = STDERR
"""


def start_realm(cluster: Cluster, address: str, node_hosts: list[str]) -> None:
    """Starts the KDC, and gets tickets for the caller, for alice and for HDFS's superuser."""
    home = cluster.dir / "kdc"
    home.mkdir()
    (cluster.conf / "krb5.conf").write_text(CLIENT_CONF.format(realm=REALM, address=address))
    (home / "kdc.conf").write_text(KDC_CONF.format(realm=REALM, address=address, home=home))
    (home / "cookie-secret").write_text(secrets.token_hex())
    env = {"KRB5_CONFIG": f"{cluster.conf}/krb5.conf", "KRB5_KDC_PROFILE": f"{home}/kdc.conf"}

    def run(name: str, *args: str, script: str = "") -> None:
        command = [program(name, PACKAGES), *args]
        done = subprocess.run(command, env=env, cwd=home, input=script, text=True, capture_output=True, check=False)
        if done.returncode:
            die(f"{name} failed: {done.stderr}")

    user = getpass.getuser()
    keytabs = {"yarn/localhost": "service", "hdfs/localhost": "service", "alice": "alice", user: "user"}
    keytabs |= {f"HTTP/{host}": "service" for host in ["localhost", "127.0.0.1", *node_hosts]}
    run("kdb5_util", "create", "-s", "-r", REALM, "-P", secrets.token_hex())
    script = "".join(f"addprinc -randkey {who}\nktadd -k {file}.keytab {who}\n" for who, file in keytabs.items())
    run("kadmin.local", "-p", "admin", script=script)
    cluster.daemons["kdc"] = Daemon([program("krb5kdc", PACKAGES), "-n"], address, env=env)
    boot.start(cluster, "kdc")
    for cache, principal in {"user": user, "alice": "alice", "hdfs": "hdfs/localhost"}.items():
        run("kinit", "-k", "-t", f"{keytabs[principal]}.keytab", "-c", f"{cache}.ccache", principal)


def settings(cluster: Cluster) -> dict[str, object]:
    """What makes RPC, HDFS and the web servers ask for Kerberos."""
    keytab = f"{cluster.dir}/kdc/service.keytab"
    site: dict[str, object] = {
        "hadoop.security.authentication": "kerberos",
        "hadoop.http.filter.initializers": "org.apache.hadoop.security.AuthenticationFilterInitializer",
        "hadoop.http.authentication.type": "kerberos",
        "hadoop.http.authentication.kerberos.principal": "*",
        "hadoop.http.authentication.kerberos.keytab": keytab,
        "hadoop.http.authentication.signature.secret.file": f"{cluster.dir}/kdc/cookie-secret",
        "dfs.block.access.token.enable": True,
        "dfs.data.transfer.protection": "authentication",
        "dfs.web.authentication.kerberos.principal": f"HTTP/localhost@{REALM}",
        "dfs.web.authentication.kerberos.keytab": keytab,
        # Lets the DataNode serve plain HTTP. SASL stays on.
        "ignore.secure.ports.for.testing": True,
    }
    for daemon in ("yarn.resourcemanager", "yarn.nodemanager"):
        site |= {f"{daemon}.principal": f"yarn/_HOST@{REALM}", f"{daemon}.keytab": keytab}
    for daemon in ("dfs.namenode", "dfs.datanode"):
        site |= {f"{daemon}.kerberos.principal": f"hdfs/_HOST@{REALM}", f"{daemon}.keytab.file": keytab}
    return site
