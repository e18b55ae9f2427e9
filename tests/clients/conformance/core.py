"""A core's driver, built once, and its processes, which tests share."""

import asyncio
import importlib
import json
import os
import socket
import subprocess
from pathlib import Path

CORES = sorted(
    p.stem for p in Path(__file__).with_name("drivers").glob("*.py") if "_" not in p.stem
)
PATIENCE_S = 120


def driver_module(name):
    return importlib.import_module(f"tests.clients.conformance.drivers.{name}")


def cores_with(flag):
    return [name for name in CORES if getattr(driver_module(name), flag, False)]


class Core:
    def __init__(self, name, folder, is_timed=False):
        self.name, self._folder, self._module = name, folder, driver_module(name)
        timed = is_timed and getattr(self._module, "timed_command", None)
        self._command = (timed or self._module.command)(folder)
        self._drivers, self.idle = [], []

    def launch(self, env=None):
        environment = os.environ | getattr(self._module, "ENV", {}) | (env or {})
        output = self._folder / f"driver-{len(self._drivers)}.log"
        self._drivers.append(Driver(self._command, environment, output))
        return self._drivers[-1]

    def finish(self):
        """A driver that was not killed must end cleanly, with nothing from a sanitizer."""
        ended = [(driver.finish(), driver.output) for driver in self._drivers]
        for code, output in ended:
            assert code is None or (code == 0 and "ERROR" not in output), output


class Driver:
    """Its socket belongs to no event loop, since each test has its own."""

    def __init__(self, command, environment, output):
        self._output, self.is_killed = output, False
        with socket.create_server(("127.0.0.1", 0)) as listener, output.open("wb") as file:
            environment["CONTROL_PORT"] = str(listener.getsockname()[1])
            self._process = subprocess.Popen(
                command, env=environment, stdout=file, stderr=file, cwd=output.parent
            )
            listener.settimeout(PATIENCE_S)
            try:
                self._socket = listener.accept()[0]
            except TimeoutError:
                self._process.kill()
                raise AssertionError(self.output) from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.setblocking(False)

    @property
    def output(self):
        return self._output.read_text(errors="replace")

    async def ask(self, command):
        loop, line = asyncio.get_running_loop(), bytearray()
        try:
            async with asyncio.timeout(PATIENCE_S):
                await loop.sock_sendall(self._socket, f"{json.dumps(command)}\n".encode())
                while not line.endswith(b"\n"):
                    line += (part := await loop.sock_recv(self._socket, 1 << 16))
                    assert part, self.output
        except BaseException:
            self.kill()
            raise
        return json.loads(line)

    def kill(self):
        self.is_killed = True
        self._process.kill()
        self._process.wait()

    def finish(self):
        """Its exit code, unless it was killed."""
        self._socket.close()
        return None if self.is_killed else self._process.wait(PATIENCE_S)
