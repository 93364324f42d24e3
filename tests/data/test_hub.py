"""The hub reader, against a loopback server that answers as the Hugging Face hub does."""

import io
import json
import random
import re
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from blinktrace_training.cache import Cache
from tests.data.command import run
from tests.data.layouts import pairs

pytest.importorskip("datasets")
REPO, ZIP, TOP = "bitmind/FaceForensicsC23", "FaceForensics++_C23.zip", "FaceForensics++_C23"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path, archive = unquote(urlsplit(self.path).path).rstrip("/"), self.server.archive
        if re.fullmatch(f"/api/datasets/{REPO}(/revision/main)?", path):
            self.answer(200, json.dumps({"id": REPO, "sha": "0" * 40}).encode())
        elif path == f"/api/datasets/{REPO}/tree/main":
            files = {"README.md": 10, ZIP: len(archive)}
            self.answer(
                200, json.dumps([{"type": "file", "path": n, "size": files[n], "oid": n} for n in files]).encode()
            )
        elif path == f"/datasets/{REPO}/resolve/main/{ZIP}":
            self.answer(302, b"", Location="/store")
        elif path == "/store":
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            self.server.sent += len(archive[first : last + 1])
            self.answer(206, archive[first : last + 1], **{"Content-Range": f"bytes {first}-{last}/{len(archive)}"})
        else:
            self.answer(404, b"{}", **{"X-Error-Code": "RepoNotFound"})

    def answer(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny_videos, tmp_path):
    rng, buffer = random.Random(0), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for one, other in pairs(20):
            for target, donor in ((one, other), (other, one)):
                archive.write(tiny_videos[0], f"{TOP}/real/{target}.mp4")
                archive.write(tiny_videos[1], f"{TOP}/fake/Deepfakes/{target}_{donor}.mp4")
                archive.writestr(f"{TOP}/fake/Face2Face/{target}_{donor}.mp4", rng.randbytes(500_000), 0)
        archive.writestr(f"{TOP}/fake/../up.mp4", b"")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.archive, server.sent = buffer.getvalue(), 0
        server.environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "HF_HUB_OFFLINE": "0",
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_few_videos_are_taken_by_range_requests_and_kept(hub, tiny_videos, tmp_path):
    command = ("prepare", f"hf:{REPO}", "--per-class", 6, "--out", tmp_path / "cache", "--workers", 1)
    done = run(*command, **hub.environment)
    assert done.returncode == 0, done.stderr
    items = [entry.item for entry in Cache.open(tmp_path / "cache").entries]
    assert sorted(item.method for item in items) == ["Deepfakes"] * 6 + ["original"] * 6
    assert {item.split for item in items} == {"train", "val", "test"}
    assert all(Path(item.path).read_bytes() == tiny_videos[item.label].read_bytes() for item in items)
    assert len(list((tmp_path / "cache-videos").rglob("*.*"))) == 12
    assert hub.sent < len(hub.archive) / 4

    hub.sent = 0
    assert run(*command, **hub.environment).returncode == 0
    assert hub.sent < 50_000  # the zip's index alone


def test_an_unknown_data_set_is_named(hub, tmp_path):
    done = run("prepare", "hf:nobody/nothing", "--out", tmp_path / "cache", **hub.environment)
    assert done.returncode == 1
    assert "Error: The hub has no data set nobody/nothing" in done.stderr
