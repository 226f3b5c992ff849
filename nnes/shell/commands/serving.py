"""`serve`."""

import json
import threading
import webbrowser
from typing import TYPE_CHECKING

from nnes.errors import UsageError, listing
from nnes.shell.command import Argument, Call, command
from nnes.shell.screen import Screen

if TYPE_CHECKING:
    from nnes.web.site import Site

UNENCRYPTED = (
    "Others on this network can read what is sent, with the links' secrets. Encrypt it with `cert=` and `key=`."
)


@command(
    "serve",
    Argument("--host", default="127.0.0.1", help="The address to listen on; 0.0.0.0 opens it to your network"),
    Argument("--port", type=int, help="The port (default: 8350, or the next that is free); 0 picks any"),
    Argument("--no-browser", action="store_true", help="Do not open the owner's link in a browser"),
    Argument(
        "--share", metavar="NAME", action="append", completes="expert", help="Open an expert to the consulting link"
    ),
    Argument("--renew", choices=["owner", "consult"], action="append", help="Replace that link's secret"),
    Argument("--cert", metavar="FILE", completes="path", help="A TLS certificate, to serve https"),
    Argument("--key", metavar="FILE", completes="path", help="The certificate's private key"),
    Argument("--public-url", metavar="URL", help="The address that people use, if a proxy or DNS name leads here"),
    examples=["serve", "serve --host 0.0.0.0 --share soybean"],
)
def serve(call: Call) -> None:
    """Serve the experts to browsers and programs, until Ctrl-C.

    It prints two links. The owner's does everything. The consulting link only consults the experts that are shared.
    """
    from nnes.web import server  # late, so that listing the commands does not load a web server
    from nnes.web.address import Address, checked_public_url
    from nnes.web.site import Site

    args = call.args
    if args.key and not args.cert:
        raise UsageError("A key needs its certificate. Give it with `cert=`.")
    public_url = checked_public_url(args.public_url) if args.public_url else ""
    host = args.host or "127.0.0.1"  # to a socket, an empty host is every address
    with server.listen(host, args.port) as listener:
        site = Site(call.kb, Address(host, listener.getsockname()[1], bool(args.cert), public_url))
        prepared = server.prepare(site, args.cert, args.key)
        for name in args.share or ():
            site.experts.share(name)
        for role in args.renew or ():
            site.links.renew(role)
        _announce(call.screen, site)
        if not (args.no_browser or args.json):
            threading.Thread(target=webbrowser.open, args=[site.link("owner")], daemon=True).start()
        server.run(prepared, listener)


def _announce(screen: Screen, site: "Site") -> None:
    address = site.address
    if not address.is_loopback and not address.tls:
        screen.note(UNENCRYPTED)
    if screen.as_json:
        tokens = {"owner_token": site.links.token("owner"), "consult_token": site.links.token("consult")}
        print(json.dumps({"url": address.url} | tokens), flush=True)
        return
    shared = listing(site.experts.names("consult")) or "no expert until you share one"
    for heading, link in (
        ("Your link, as the owner. Keep it to yourself:", site.link("owner")),
        (f"The consulting link, which opens {shared}:", site.link("consult")),
    ):
        screen.say((heading, "strong"))
        print(f"  {link}", flush=True)  # on one line however narrow the terminal is, so that it can be clicked
    if address.is_local:
        screen.note("Only this computer can open them. For a phone on your network, add `host='0.0.0.0'`.")
    screen.say(("Press Ctrl-C to stop.", "faint"))
