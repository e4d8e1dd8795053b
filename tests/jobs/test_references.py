import hashlib
import io
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from jobs.references import fetch
from schemas.errors import BadInputError, UnavailableError
from schemas.events import FileReference

CONTENT = b"The supplier shall be insured."


@pytest.fixture
def shelf(tmp_path):
    for folder in ("open", "open-not", "open/sub"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a b.txt").write_bytes(CONTENT)
    (tmp_path / "open" / "sub" / "index.html").write_bytes(CONTENT)
    (tmp_path / "open" / "link.txt").symlink_to(tmp_path / "open-not" / "a b.txt")
    return tmp_path / "open"


def fetched(uri, prefix, content=CONTENT):
    target, reference = io.BytesIO(), FileReference(uri=str(uri), sha256=hashlib.sha256(content).hexdigest(), name="a")
    fetch(reference, [str(prefix)], target)
    return target.getvalue()


def test_file_under_an_allowed_prefix_is_fetched_by_path_or_uri(shelf):
    assert fetched(shelf / "a b.txt", shelf.as_uri()) == fetched((shelf / "a b.txt").as_uri(), shelf) == CONTENT


@pytest.mark.parametrize("path", ["../open-not/a b.txt", "link.txt", "a b.txt::memory://x"])
def test_path_that_leads_out_is_refused(shelf, path):
    with pytest.raises(BadInputError, match="file_prefixes"):
        fetched(f"{shelf}/{path}", shelf)


def test_other_file_than_the_event_means_is_refused(shelf):
    with pytest.raises(BadInputError, match="sha256"):
        fetched(shelf / "a b.txt", shelf, b"another")
    with pytest.raises(BadInputError, match="FileNotFound"):
        fetched(shelf / "missing.txt", shelf)


def test_server_is_asked_without_following_redirects_and_its_outage_is_no_fault_of_the_file(shelf):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=shelf)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            assert fetched(f"{url}/a%20b.txt", url) == fetched(f"{url}/sub/", url) == CONTENT
            for path in ("sub", "missing.txt", "sub/%2e%2e/a%20b.txt"):
                with pytest.raises(BadInputError):
                    fetched(f"{url}/{path}", url)
        finally:
            server.shutdown()
    with pytest.raises(UnavailableError):
        fetched(f"{url}/a%20b.txt", url)
