"""Listening, and running the application until a signal ends it."""

import errno
import gc
import socket
import ssl
from contextlib import suppress

import uvicorn

from nnes.errors import UsageError
from nnes.threads import one_thread
from nnes.web.app import create_app
from nnes.web.site import Site

USUAL_PORTS = range(8350, 8360)  # the first that is free, so that links last from one run to the next
GRACE_SECONDS = 3  # for requests under way, when the server is stopped


def listen(host: str, port: int | None) -> socket.socket:
    """Port 0 is any free port. Connections wait in the socket's queue until `run` takes them."""
    if port is not None and not 0 <= port < 2**16:
        raise UsageError(f"There is no port {port}. Give `port=` a number up to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for each in USUAL_PORTS if port is None else [port]:
        try:
            listener = socket.create_server((host, each), family=family, backlog=1024)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise UsageError(f"Cannot listen on {host}: {error.strerror}. Check `host=` and `port=`.") from None
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms for an ACK
            return listener
    raise UsageError(f"Port {each} is in use, perhaps by another nnes serve. Choose another with `port=`.")


def prepare(site: Site, cert: str | None = None, key: str | None = None) -> uvicorn.Server:
    """There is no access log, since addresses hold secrets and facts."""
    config = uvicorn.Config(
        create_app(site),
        ws="none",
        access_log=False,
        log_level="warning",
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
        ssl_certfile=cert,
        ssl_keyfile=key,
    )
    try:
        config.load()
    except (ssl.SSLError, OSError) as error:
        raise UsageError(
            f"Cannot use the certificate: {error.strerror}. Give PEM files to `cert=` and `key=`."
        ) from None
    return uvicorn.Server(config)


def run(server: uvicorn.Server, listener: socket.socket) -> None:
    gc.freeze()  # or each full collection stops every request for a tenth of a second, to scan the imported modules
    with one_thread(), suppress(KeyboardInterrupt):  # Ctrl-C is the usual way to stop
        server.run([listener])
