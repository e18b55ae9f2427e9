"""A real Redis primary on loopback, and sentinels that watch it."""

from urllib.parse import quote

from tests.support.cluster import PASSWORD, run
from tests.support.processes import RedisServer, free_port, wait_for

NAME = "games"
SENTINEL_PASSWORD = "hunter2&+@"


class Sentinel(RedisServer):
    def __init__(self, folder, *options, password=""):
        self._file = folder / "sentinel.conf"
        self._file.touch()
        super().__init__(folder, *options, password=password)

    def start(self):
        # A sentinel keeps its state in a file, which must be its first argument.
        if "--sentinel" not in self._command:
            self._command[1:1] = [self._file, "--sentinel"]
        super().start()


class WatchedRedis:
    def __init__(self, folder, *options, sentinel_count=1, tls=False):
        self._folder, self._options, self._tls = folder, options, tls
        self._servers = []
        self.primary = self._start(RedisServer, PASSWORD, "--repl-diskless-sync-delay", "0")
        self.sentinels = [self._start(Sentinel, SENTINEL_PASSWORD) for _ in range(sentinel_count)]
        # Not PING-PERIOD: a replica that was last heard from five of those ago is not promoted.
        self.tell("DEBUG", "INFO-PERIOD", 100, "PUBLISH-PERIOD", 100)
        self.tell("MONITOR", NAME, "127.0.0.1", self.primary.public_port, sentinel_count // 2 + 1)
        self.tell("SET", NAME, "auth-pass", PASSWORD)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for server in self._servers:
            server.kill()

    def add_replica(self):
        """Returns once the sentinels know each other, and could promote it."""
        self.replica = self._start(RedisServer, PASSWORD)
        run(self.replica, "REPLICAOF", "127.0.0.1", self.primary.public_port)
        wait_for(lambda: all(map(self._knows_everyone, self.sentinels)), "the sentinels")

    def url(self, path=NAME, login=None):
        scheme = "rediss" if self._tls else "redis"
        hosts = ",".join(f"127.0.0.1:{sentinel.public_port}" for sentinel in self.sentinels)
        query = f"sentinel_password={quote(SENTINEL_PASSWORD)}"
        return f"{scheme}+sentinel://{login or self.primary.login}{hosts}/{path}?{query}"

    def tell(self, *command):
        for sentinel in self.sentinels:
            run(sentinel, "SENTINEL", *command)

    def notice_failures_soon(self):
        """Not from the start, or a busy machine could cause a failover of its own.

        Only one sentinel is quick, since two that stand for leader at once can split the vote.
        """
        settings = ("down-after-milliseconds", 1000, "quorum", 1)
        run(self.sentinels[0], "SENTINEL", "SET", NAME, *settings)

    def _start(self, kind, password, *options):
        folder, tls_port = self._folder / str(len(self._servers)), free_port() if self._tls else 0
        folder.mkdir()
        tls = ["--tls-port", str(tls_port), "--tls-replication", "yes" if self._tls else "no"]
        server = kind(folder, *options, *self._options, *tls, password=password)
        server.public_port = tls_port or server.port
        self._servers.append(server)
        return server

    def _knows_everyone(self, sentinel):
        peer_count = sentinel.client.sentinel_master(NAME)["num-other-sentinels"]
        links = [each["master-link-status"] for each in sentinel.client.sentinel_slaves(NAME)]
        return peer_count == len(self.sentinels) - 1 and links == ["ok"]
