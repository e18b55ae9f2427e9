"""The service has no keys, so it answers this machine only."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def is_local_request(host: str, origin: str | None) -> bool:
    """False for what a web page can make a browser send: another site's Origin, or its Host."""
    try:
        name = urlsplit(f"//{host}").hostname or "localhost"
    except ValueError:
        return False
    return is_loopback(name) and origin in (None, f"http://{host}")
