"""The real download code, against a server on this machine."""

import gzip
import hashlib
import socket
import ssl
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
import trustme

from pcalab import read_table
from pcalab.study.config import experiment_from
from pcalab.tables.remote import Download, DownloadError

TABLE = b"a,b\n1,2\n3,5\n4,4\n"
SHA256 = hashlib.sha256(TABLE).hexdigest()


def station_file(longitude, temperatures):
    return "".join(
        f"23907 20150101 {hour:02}00 20141231 1800  2.422 {longitude:7.2f}   31.14 {value:7.1f}   "
        "  9.9 R 0\n"
        for hour, value in temperatures.items()
    ).encode()


FILES = {
    "/t.csv": TABLE,
    "/cut.csv": TABLE,
    "/empty.csv": b"",
    "/page.csv": b"\n<!DOCTYPE html><title>Sign in</title>",
    "/t.csv.gz": gzip.compress(TABLE),
    "/429.csv": TABLE,
    "/503.csv": TABLE,
    "/cut-once.csv": TABLE,
    "/2015/CRNH0203-2015-AL_One_1_N.txt": station_file(-87, {1: 5, 2: -9999, 3: 7, 4: 9}),
    "/2015/CRNH0203-2015-MT_St._Two_2_S.txt": station_file(-113, {1: -3, 2: -1, 4: 4}),
    "/2015/CRNH0203-2015-XX_Page_1_N.txt": b"Sign in, please",
    "/2015/CRNH0203-2015-XX_Empty_1_N.txt": b"\n",
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PCALAB_DOWNLOADS", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def server(request):
    requests, started = Counter(), {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            requests[path] += 1
            if path not in FILES:
                return self.send_error(404)
            # Busy for longer than the pauses between ordinary retries.
            waited = time.monotonic() - started.setdefault(path, time.monotonic())
            if path in ("/429.csv", "/503.csv") and waited < 3.9:
                self.send_response(int(path[1:4]))
                self.send_header("Retry-After", 4)
                return self.end_headers()
            self.send_response(200)
            if path.endswith(".gz"):
                self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", len(FILES[path]))
            self.end_headers()
            cut = path == "/cut.csv" or (path == "/cut-once.csv" and requests[path] == 1)
            self.wfile.write(FILES[path][: 8 if cut else None])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        if authority := getattr(request, "param", None):
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            running.socket = context.wrap_socket(running.socket, server_side=True)
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        running.address, running.requests = f"http://127.0.0.1:{running.server_port}", requests
        yield running
        running.shutdown()


def test_a_cut_transfer_is_tried_again(server):
    download = Download(f"{server.address}/cut-once.csv")
    download.fetch()
    assert download.path.read_bytes() == TABLE


@pytest.mark.parametrize(
    ("name", "sha256", "message"),
    [
        ("gone.csv", None, "404"),
        ("cut.csv", None, "broke off"),
        ("empty.csv", None, "is empty"),
        ("page.csv", None, "a web page"),
        ("t.csv", "0" * 64, f"sha256 is {SHA256}"),
    ],
)
def test_a_failed_download_leaves_no_file(server, cache, name, sha256, message):
    with pytest.raises(DownloadError, match=f"{name}: .*{message}"):
        Download(f"{server.address}/{name}", sha256).fetch()
    assert not [path for path in cache.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name", ["429.csv", "503.csv"])
def test_a_busy_server_is_waited_for(server, name):
    Download(f"{server.address}/{name}").fetch()
    assert server.requests == {f"/{name}": 2}


def test_a_gzip_that_the_server_calls_an_encoding_stays_packed(server):
    download = Download(
        f"{server.address}/t.csv.gz", hashlib.sha256(FILES["/t.csv.gz"]).hexdigest()
    )
    download.fetch()
    assert read_table(download.path).shape == (3, 2)


AUTHORITY = trustme.CA()


@pytest.mark.parametrize("server", [AUTHORITY], ids=["https"], indirect=True)
def test_an_untrusted_certificate_is_named_with_its_cure(server, monkeypatch):
    download = Download(f"https://127.0.0.1:{server.server_port}/t.csv")
    with pytest.raises(DownloadError, match=r"certificate is not trusted.*REQUESTS_CA_BUNDLE"):
        download.fetch()
    with AUTHORITY.cert_pem.tempfile() as bundle:
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", bundle)
        download.fetch()
    assert download.path.read_bytes() == TABLE


def test_a_changed_file_in_a_mirror_folder_is_fetched_anew(tmp_path):
    for content in (TABLE, TABLE + b"5,5\n"):
        (tmp_path / "t.csv").write_bytes(content)
        download = Download("https://example.invalid/data/t.csv", mirror=str(tmp_path))
        download.fetch()
        assert download.path.read_bytes() == content


def stations(server, tmp_path, names):
    table = {"source": "uscrn", "year": 2015, "stations": names, "base_url": server.address}
    return experiment_from(
        {"kind": "analysis", "table": table, "missing": "forward_fill"}, "", tmp_path
    )


def test_station_files_are_joined_by_hour(server, tmp_path):
    analysis = stations(server, tmp_path, ["AL_One_1_N", "MT_St._Two_2_S"])
    analysis.downloads()[0].fetch()
    data = analysis.load()
    assert data.numbers.values.tolist() == [[5, -3], [5, -1], [7, -1], [9, 4]]
    assert data.numbers.labels[0] == "2015-01-01 01:00:00"
    assert np.array_equal(data.places.points, [[-87, 31.14], [-113, 31.14]])


@pytest.mark.parametrize(
    ("name", "message"), [("XX_Page_1_N", "not an hourly02 file"), ("XX_Empty_1_N", "is empty")]
)
def test_what_is_no_station_file_is_not_kept(server, tmp_path, cache, name, message):
    with pytest.raises(DownloadError, match=message):
        stations(server, tmp_path, [name]).downloads()[0].fetch()
    assert not list(cache.rglob("*.txt"))


def test_the_workflow_downloads_once_and_keeps_secrets_off_the_page(server, cache, project):
    address = server.address.replace("//", "//me:hunter2@")
    project.configure(
        f"experiments:\n  a:\n    kind: analysis\n    table: {address}/t.csv?token=hunter2\n    "
        f"sha256: {SHA256}"
    )
    project.run()
    project.run("--forceall")
    assert server.requests == {"/t.csv": 1}
    assert len(pd.read_csv(project.results / "a/scores.csv")) == 3
    assert "hunter2" not in (project.results / "a/report.html").read_text("utf-8")


def test_no_network_gives_one_message(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        project.configure(
            "experiments:\n"
            + "".join(f"  {k}: {{kind: analysis, table: '{address}/{k}.csv'}}\n" for k in "abc")
        )
        assert project.run(succeeds=False).count("cannot be reached") == 1
