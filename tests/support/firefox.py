"""Debian's Firefox, driven over Marionette. Playwright needs a build of its own."""

import json
import socket
import subprocess
from contextlib import contextmanager, suppress

from tests.support.processes import free_port, require, wait_for

ENTER = "\ue007"


class Firefox:
    """Whatever needs an element waits until one matches its XPath."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession", timeouts={"implicit": 60_000})

    def send(self, command, **parameters):
        packet = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(packet), packet))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error["message"]
        return result

    def find(self, xpath):
        (element,) = self.send("FindElement", using="xpath", value=xpath)["value"].values()
        return element

    def click(self, xpath):
        self.send("ElementClick", id=self.find(xpath))

    def type(self, xpath, text):
        self.send("ElementSendKeys", id=self.find(xpath), text=text)

    def says(self, words):
        self.find(f"//*[text()[contains(., '{words}')]][not(ancestor-or-self::*[@hidden])]")

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


@contextmanager
def firefox(profile):
    port = free_port()
    (profile / "user.js").write_text(f'user_pref("marionette.port", {port});')

    def connect():
        assert process.poll() is None, "Firefox did not start"
        with suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port), timeout=120)

    command = [require("firefox-esr"), "--headless", "--marionette", "--profile", profile]
    with subprocess.Popen(command) as process:
        try:
            with wait_for(connect, "Firefox") as connection, connection.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()
