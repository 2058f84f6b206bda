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
        status, headers, answer = self.server.interfere(request), [], b""
        if not status:
            upstream = http.client.HTTPConnection(self.server.upstream)
            upstream.request(self.command, self.path, body, {k: v for k, v in self.headers.items() if k != "Expect"})
            response = upstream.getresponse()
            status, headers, answer = response.status, response.getheaders(), response.read()
            upstream.close()
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("content-length", "transfer-encoding"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay


@contextmanager
def relay_to(url):
    """Stands before the lab's S3 to count requests. `interfere(request)` may answer with a status instead."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.upstream, server.requests, server.interfere = (
            url.removeprefix("http://"),
            [],
            lambda request: None,
        )
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
