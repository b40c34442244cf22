import hashlib
import io
import os
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers.data import sources
from helpers.data.clicks import read_click_log
from helpers.data.files import InputError
from helpers.data.mind import read_mind
from helpers.data.sources import locate


@pytest.fixture(autouse=True)
def downloads(tmp_path, monkeypatch):
    monkeypatch.setenv("NEWSREC_DATA", str(tmp_path / "class données"))
    return tmp_path / "class données"


@pytest.fixture
def server(monkeypatch):
    """Serves "mind-demo" on loopback. Set `fault` to break the next answers."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("news.tsv", "N1\ta\tb\tTitle\t\t\t[]\t[]\n")
        archive.writestr("behaviors.tsv", "1\tU1\t11/13/2019 9:05:58 AM\t\tN1-1\n")
    whole, state = packed.getvalue(), SimpleNamespace(fault=None, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            body = {"cut": whole[:50], "altered": whole[::-1]}.get(state.fault, whole)
            self.send_response(404 if state.fault == "missing" else 200)
            self.send_header("Content-Length", str(len(whole)))
            self.end_headers()
            self.wfile.write(body)

    archives = dict.fromkeys(sources.MIND_ARCHIVES["mind-demo"], hashlib.sha256(whole).hexdigest())
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(sources, "MIND_URL", f"http://127.0.0.1:{http.server_port}/")
        monkeypatch.setitem(sources.MIND_ARCHIVES, "mind-demo", archives)
        threading.Thread(target=http.serve_forever, args=[0.01]).start()
        yield state
        http.shutdown()


def test_a_named_set_downloads_once_with_progress(server, downloads, capsys):
    for _ in range(2):
        train, dev = read_mind("mind-demo")
        assert (train.name, len(train), len(dev)) == ("mind-demo", 1, 1)
    assert server.requests == ["/MINDdemo_train.zip", "/MINDdemo_dev.zip"]
    assert "100%" in capsys.readouterr().err
    assert (downloads / "mind-demo" / "MINDdemo_dev.zip").stat().st_mode & 0o004  # all may read


@pytest.mark.parametrize("fault", ["cut", "altered", "missing"])
def test_a_broken_download_is_never_taken_for_whole(server, downloads, fault):
    server.fault = fault
    with pytest.raises(InputError, match="(?s)Could not download .*MINDdemo_train.zip.*Try again"):
        read_mind("mind-demo")
    assert not [path for path in downloads.rglob("*") if path.is_file()]
    server.fault = None
    assert len(read_mind("mind-demo")[0]) == 1


def test_globo_downloads_once_and_whole(monkeypatch, downloads):
    calls = []

    def dataset_download(handle, output_dir):
        calls.append(handle)
        os.mkdir(output_dir)
        Path(output_dir, "clicks.csv").write_text("user_id,news_id,time\n1,2,2024-03-31\n")
        if len(calls) == 1:
            raise ConnectionError("reset")

    monkeypatch.setitem(
        sys.modules, "kagglehub", SimpleNamespace(dataset_download=dataset_download)
    )
    with pytest.raises(InputError, match="Could not download Globo: reset"):
        read_click_log("globo")
    assert not list(downloads.iterdir())
    assert len(read_click_log("globo").clicks) == len(read_click_log("globo").clicks) == 1
    assert calls == [sources.GLOBO] * 2


def test_globo_without_kagglehub(monkeypatch):
    monkeypatch.setitem(sys.modules, "kagglehub", None)
    with pytest.raises(InputError, match="pip install kagglehub"):
        locate("globo", "clicks")


def test_a_wrong_name_lists_the_right_ones():
    with pytest.raises(InputError, match="No folder 'globo'.*sample, mind-demo, mind-small"):
        locate("globo", "impressions")


def test_a_simulated_folder_serves_both_kinds():
    for kind in ("clicks", "impressions"):
        assert locate(sources.ROOT / "data" / "sample", kind) == locate("sample", kind)
