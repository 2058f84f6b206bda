"""Real servers on loopback, for the tests that need them."""

import http.client
import random
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def free_ports(count):
    """The first of `count` free ports in a row, each also free at + 10000, below the ephemeral range."""
    while True:
        first = random.randrange(11_000, 21_000)
        if all(is_free(port + offset) for port in range(first, first + count) for offset in (0, 10_000)):
            return first


def is_free(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        request = f"{self.command} {self.path}"
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(request)
        if status := self.server.interfere(request):
            return answer(self, status, b"")
        upstream = http.client.HTTPConnection(self.server.upstream)
        upstream.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"})
        response = upstream.getresponse()
        contents = response.read()
        upstream.close()
        self.send_response_only(response.status)
        for name, value in response.getheaders():
            if name.lower() not in ("content-length", "transfer-encoding"):
                self.send_header(name, value)
        # The answer to HEAD has a size and no contents.
        self.send_header("Content-Length", response.getheader("Content-Length", len(contents)))
        self.end_headers()
        self.wfile.write(contents)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay


def answer(handler, status, body, **headers):
    handler.send_response_only(status)
    for name, value in {"Content-Length": len(body), **headers}.items():
        handler.send_header(name.replace("_", "-"), value)
    handler.end_headers()
    handler.wfile.write(body)


@contextmanager
def serve(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def relay_to(url):
    """Stands before a store's server to count requests. `interfere(request)` may answer with a status instead."""
    with serve(Relay) as server:
        server.upstream = url.removeprefix("http://")
        server.requests = []
        server.interfere = lambda request: None
        yield server
