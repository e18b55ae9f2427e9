"""A real Redis Cluster on loopback."""

import subprocess

from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from evenmatch_service.store.redis.keys import redis_key
from tests.support.processes import RedisServer, free_port, require, wait_for

PASSWORD = "hunter2/@,#"
_PRIMARY_COUNT = 3


def run(node, *command):
    return node.client.execute_command(*command)


def slot_of(key):
    return key_slot(redis_key(key).encode())


def tls_options(folder):
    """A new self-signed certificate, and the options with which Redis serves and trusts it."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    command = [require("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    command += ["-subj", "/CN=t", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    options = ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    return certificate, [*options, "--tls-ca-cert-file", certificate]


class RedisCluster:
    def __init__(self, folder, *options, tls=False):
        self._folder, self._options, self._tls = folder, options, tls
        self.nodes = []
        for n in range(_PRIMARY_COUNT):
            first, end = (REDIS_CLUSTER_HASH_SLOTS * m // _PRIMARY_COUNT for m in (n, n + 1))
            node = self._start_node()
            run(node, "CLUSTER", "SET-CONFIG-EPOCH", n + 1)
            run(node, "CLUSTER", "ADDSLOTSRANGE", first, end - 1)
        for n, node in enumerate(self.nodes):
            self._introduce(node, self.nodes[:n])
        self.wait_until_up()
        hosts = ",".join(f"127.0.0.1:{node.port}" for node in self.nodes)
        self.url = f"redis+cluster://{self.nodes[0].login}{hosts}"

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for node in self.nodes:
            node.kill()

    def wait_until_up(self):
        ready = (b"cluster_state:ok", b"cluster_slots_ok:%d" % REDIS_CLUSTER_HASH_SLOTS)
        wait_for(
            lambda: all(line in run(n, "CLUSTER", "INFO") for n in self.nodes for line in ready),
            "the cluster",
        )

    def flush(self):
        for node in self.nodes:
            node.client.flushall()

    def node_of(self, key):
        spans = run(self.nodes[0], "CLUSTER", "SLOTS")
        owner = next(span[2][2] for span in spans if span[0] <= slot_of(key) <= span[1])
        return next(node for node in self.nodes if node.id == owner)

    def add_replica(self, primary):
        others, replica = list(self.nodes), self._start_node()
        self._introduce(replica, others)
        wait_for(lambda: primary.id in run(replica, "CLUSTER", "NODES"), "the handshake")
        run(replica, "CLUSTER", "REPLICATE", primary.id)
        for node in others:
            wait_for(lambda n=node: b"slave" in run(n, "CLUSTER", "NODES"), "the news to spread")
        wait_for(lambda: replica.client.info()["master_link_status"] == "up", "the first copy")
        return replica

    def begin_move(self, slot, source, target):
        run(target, "CLUSTER", "SETSLOT", slot, "IMPORTING", source.id)
        run(source, "CLUSTER", "SETSLOT", slot, "MIGRATING", target.id)

    def move_keys(self, slot, source, target):
        while names := run(source, "CLUSTER", "GETKEYSINSLOT", slot, 100):
            where = ("127.0.0.1", target.port, "", 0, 60_000, "AUTH", PASSWORD)
            run(source, "MIGRATE", *where, "KEYS", *names)

    def end_move(self, slot, target):
        for node in sorted(self.nodes, key=lambda node: node is not target):
            run(node, "CLUSTER", "SETSLOT", slot, "NODE", target.id)

    def _start_node(self):
        folder, bus_port = self._folder / str(len(self.nodes)), free_port()
        folder.mkdir()
        options = ["--cluster-enabled", "yes", "--cluster-port", str(bus_port), *self._options]
        options += ["--cluster-require-full-coverage", "no", "--repl-diskless-sync-delay", "0"]
        tls_port = free_port() if self._tls else 0
        options += ["--tls-port", str(tls_port), "--tls-cluster", "yes" if self._tls else "no"]
        node = RedisServer(folder, *options, password=PASSWORD)
        node.tls_port = tls_port
        node.bus_port, node.id = bus_port, run(node, "CLUSTER", "MYID")
        self.nodes.append(node)
        return node

    def _introduce(self, node, others):
        for other in others:
            run(node, "CLUSTER", "MEET", "127.0.0.1", other.port, other.bus_port)
