"""Keeping a public site from steering us to a private address."""

from __future__ import annotations

import ipaddress
import socket
from collections.abc import Collection
from functools import lru_cache

from aiohttp.abc import AbstractResolver, ResolveResult

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

# No one can register a name under these, so whoever gives one means their own network.
_PRIVATE_ENDINGS = (".localhost", ".local", ".internal", ".test", ".lan", ".home", ".corp", ".home.arpa")
_EMBEDDING_IPV4 = (ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::/96"))


class PrivateAddressError(Exception):
    """Not an OSError, so that the HTTP client passes it on as it is."""

    def __init__(self, host: str) -> None:
        super().__init__(f"{host} is, or resolves to, a private address (list it under crawl.hosts if it is yours)")


@lru_cache(maxsize=1024)
def literal_address(host: str) -> Address | None:
    """The address that a host spells out, in any form that a resolver takes: `127.1`, `0x7f000001`, `::ffff:7f00:1`."""
    host = host.strip("[]").rstrip(".")
    try:
        if ":" not in host:
            return ipaddress.IPv4Address(socket.inet_aton(host))
        address = ipaddress.IPv6Address(host.partition("%")[0])
    except (OSError, ValueError):
        return None
    if any(address in network for network in _EMBEDDING_IPV4) and int(address) > 1:
        return ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or address


@lru_cache(maxsize=1024)
def is_public(host: str) -> bool:
    """Judged by the spelling alone. A public name is checked again when it is resolved."""
    address = literal_address(host)
    if address is None:
        name = host.rstrip(".")
        return "." in name and not name.endswith(_PRIVATE_ENDINGS) and not name.replace(".", "").isdigit()
    return address.is_global and not (address.is_multicast or getattr(address, "is_site_local", False))


def is_loopback(host: str) -> bool:
    address = literal_address(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


class GuardedResolver(AbstractResolver):
    """Checks the very answers that are connected to, so a name cannot change between the check and its use."""

    def __init__(self, resolver: AbstractResolver, trusted: Collection[str]) -> None:
        self._resolver = resolver
        self._trusted = trusted

    def check_name(self, host: str) -> None:
        if host not in self._trusted and not is_public(host):
            raise PrivateAddressError(host)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        self.check_name(host)
        answers = await self._resolver.resolve(host, port, family)
        if host not in self._trusted and not all(is_public(answer["host"]) for answer in answers):
            raise PrivateAddressError(host)
        return answers

    async def close(self) -> None:
        await self._resolver.close()
