"""A small HTTP client for loopback. A full one would cost more for each request than the fastest server does."""

import asyncio
from typing import NamedTuple


class Reply(NamedTuple):
    status: int
    headers: dict[str, str]
    text: str


class Connection:
    def __init__(self, port, headers):
        self.port, self.headers = port, {"Host": f"127.0.0.1:{port}"} | headers

    async def __aenter__(self):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        return self

    async def __aexit__(self, *_):
        self.writer.close()

    async def send(self, method, path, body=None):
        content = (body or "").encode()
        lines = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
        self.writer.write(
            f"{method} {path} HTTP/1.1\r\n{lines}Content-Length: {len(content)}\r\n\r\n".encode() + content
        )
        first, *rest = (await self.reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in rest)}
        text = (await self.reader.readexactly(int(headers["content-length"]))).decode()
        return Reply(int(first.split()[1]), headers, text)

    async def follow(self, method, path, body=None):
        reply = await self.send(method, path, body)
        return await self.send("GET", reply.headers["location"]) if reply.status == 303 else reply

    async def open(self, link):
        """Swap a link for its cookie."""
        self.headers["Cookie"] = (await self.send("GET", link)).headers["set-cookie"].partition(";")[0]
