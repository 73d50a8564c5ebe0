"""A stand-in on this machine for the sites that models are downloaded from."""

from contextlib import contextmanager
from functools import partial
from hashlib import sha1
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self):
        """Add the headers by which Hugging Face's client names a file in its cache."""
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("ETag", f'"{sha1(self.path.encode()).hexdigest()}"')
        super().end_headers()

    def log_message(self, *_):
        self.server.asked.append(self.path)


@contextmanager
def serving(folder):
    """Yield a server of the folder's files, with its `url` and the paths that it was `asked` for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
