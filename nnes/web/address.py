"""Where the server is reached, and so which host names it answers to."""

import socket
from dataclasses import dataclass
from functools import cached_property
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

import ifaddr

from nnes.errors import UsageError


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    tls: bool = False
    public_url: str = ""  # where a proxy or a DNS name leads to this server

    @cached_property
    def is_loopback(self) -> bool:
        return _is_loopback(self.host)

    @property
    def is_local(self) -> bool:
        """Whether only this computer can open the links."""
        return self.is_loopback and not self.public_url

    @cached_property
    def url(self) -> str:
        """With no slash at the end."""
        if self.public_url:
            return self.public_url
        number = _as_number(self.host)
        host = _network_address() if number is not None and number.is_unspecified else self.host
        return f"{'https' if self.tls else 'http'}://{f'[{host}]' if ':' in host else host}:{self.port}"

    def answers_to(self, host_header: str) -> bool:
        """Another site can point a name of its own at this computer (DNS rebinding), but not a numeric address."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        return name in self._names or (_is_loopback(name) if self.is_loopback else _as_number(name) is not None)

    @cached_property
    def _names(self) -> set[str]:
        own = [] if self.is_loopback else [socket.gethostname(), f"{socket.gethostname()}.local"]
        return {name.lower() for name in ("localhost", self.host, urlsplit(self.url).hostname, *own) if name}


def checked_public_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        legal = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        legal = False
    if not legal or parts.path.strip("/") or parts.query or parts.fragment:
        raise UsageError("`public_url=` takes a site's address with no path, such as https://experts.example.org.")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def _as_number(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    return host == "localhost" or ((number := _as_number(host)) is not None and number.is_loopback)


def _network_address() -> str:
    """This computer's first address on a network, which a phone there can open."""
    numbers = (
        ip_address(each.ip) for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str)
    )
    return next((str(each) for each in numbers if not (each.is_loopback or each.is_link_local)), "127.0.0.1")
