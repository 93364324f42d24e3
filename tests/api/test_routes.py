import hashlib
import json
import re
import sys
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from blinktrace.errors import BlinktraceError
from blinktrace.report import Report
from blinktrace_api.app import create_app
from blinktrace_api.schemas import StreamEvent
from blinktrace_api.settings import Settings
from tests.api.client import HEAD, MULTIPART, TAIL, error_of, predict, request, streaming
from tests.server import wait_until


@pytest.fixture(scope="module")
def report(shared_server, face_video):
    response = predict(shared_server, face_video)
    assert response.status_code == 200
    return response.json()


def test_health_names_the_model_and_the_limits(server, report):
    assert request(server, "GET", "/health").json() == {
        "status": "ok",
        "model_loaded": True,
        "model": report["model"],
        "limits": {"max_file_mb": 32, "max_minutes": 10, "max_side_px": 1000},
    }


def test_predict_reports_on_exactly_the_bytes_sent(report, face_video):
    parsed = Report.model_validate(report)

    assert parsed.video.sha256 == hashlib.sha256(face_video.read_bytes()).hexdigest()
    assert parsed.sequences
    assert parsed.overlays


def test_the_stream_gives_progress_and_then_the_same_report(server, face_video, report):
    with streaming(server, face_video) as events:
        *progress, last = events

    assert last == {"type": "report", "report": report}
    assert list(dict.fromkeys(event["stage"] for event in progress)) == ["queued", "analysing", "explaining"]
    done_s = [StreamEvent.model_validate(event).root.done_s for event in progress]
    assert done_s == sorted(done_s)


def test_a_failure_in_a_stream_is_its_last_event(server, no_face_video):
    with streaming(server, no_face_video) as events:
        *_, last = events

    assert (last["type"], last["error"]["code"]) == ("error", "no_face")


def test_each_kind_of_bad_file_has_its_own_code(server, no_face_video, face_video):
    assert error_of(predict(server, b"")) == (400, "empty_file")
    assert error_of(predict(server, b"Dear diary, " * 100)) == (415, "not_a_video")
    assert error_of(predict(server, face_video.read_bytes()[:40])) == (422, "damaged_video")
    assert error_of(predict(server, no_face_video)) == (422, "no_face")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (422, "no_file")),
        ({"json": {"file": "clip.mp4"}}, (422, "no_file")),
        ({"files": {"video": ("clip.mp4", b"x")}}, (422, "no_file")),
        ({"files": {"file": (None, b"curl -F without the @")}}, (422, "no_file")),
        ({"files": [("file", ("a.mp4", b"x")), ("file", ("b.mp4", b"y"))]}, (400, "bad_upload")),
        ({"headers": MULTIPART, "content": b"no boundary anywhere"}, (400, "bad_upload")),
        ({"headers": MULTIPART, "content": HEAD + b"no end"}, (400, "bad_upload")),
        ({"headers": {"Content-Type": "multipart/form-data"}, "content": HEAD + TAIL}, (400, "bad_upload")),
    ],
)
def test_a_malformed_request_is_named(server, options, expected):
    assert error_of(request(server, "POST", "/predict", **options)) == expected


def test_other_form_fields_are_ignored(server, face_video, report):
    assert predict(server, face_video, data={"note": "hello"}).json() == report


def test_routing_errors_have_the_same_shape(server):
    assert error_of(request(server, "GET", "/nothing")) == (404, "not_found")
    assert error_of(request(server, "POST", "/nothing")) == (404, "not_found")
    assert error_of(request(server, "GET", "/assets/%2e%2e/index.html")) == (404, "not_found")
    wrong_method = request(server, "GET", "/predict")
    assert error_of(wrong_method) == (405, "method_not_allowed")
    assert wrong_method.headers["Allow"] == "POST"


@pytest.mark.parametrize(
    ("origin", "admitted"), [("http://localhost:5173", True), ("http://127.0.0.1:5173", True), ("http://x.test", False)]
)
def test_only_the_page_may_read_answers_across_origins(server, origin, admitted):
    response = predict(server, b"", headers={"Origin": origin})

    assert response.headers.get("Access-Control-Allow-Origin") == (origin if admitted else None)


def test_a_report_becomes_html_in_which_the_name_stays_text(server, report):
    response = request(server, "POST", "/report", json={"report": report, "file_name": "<script>x</script>.mp4"})

    assert response.headers["Content-Type"].startswith("text/html")
    assert report["video"]["sha256"] in response.text
    assert "&lt;script&gt;x" in response.text
    assert "<script>x" not in response.text


def test_what_is_no_report_is_refused(server):
    assert error_of(request(server, "POST", "/report", json={"report": {}})) == (422, "invalid_request")
    assert error_of(request(server, "POST", "/report", content=b"{")) == (422, "invalid_request")
    assert error_of(request(server, "POST", "/report", content=iter([bytes(2**20)] * 17))) == (413, "request_too_large")


def test_the_built_page_is_served(server):
    assert "the page" in request(server, "GET", "/").text
    assert request(server, "GET", "/assets/app.js").text == "export {}"


def test_without_a_built_page_the_root_says_how_to_build_it(tmp_path):
    assert "npm run build" in TestClient(create_app(Settings(page_dir=tmp_path))).get("/").text


def test_the_openapi_document_is_whole(server):
    text = request(server, "GET", "/openapi.json").text
    named = set(re.findall(r"#/components/schemas/([\w-]+)", text))

    assert {"Report", "Health", "StreamEvent", "ErrorResponse", "ReportRequest"} <= named
    assert named <= set(json.loads(text)["components"]["schemas"])
    assert "//" not in request(server, "GET", "/docs").raise_for_status().text


def test_a_request_logs_one_line_in_which_the_name_stays_text(server, short_video):
    name = "é\x1b[2J\u2028 %s {}.mp4"
    body = HEAD.replace(b"clip.mp4", name.encode()) + short_video.read_bytes() + TAIL
    response = request(server, "POST", "/predict", headers=MULTIPART, content=body)

    request_id = response.headers["X-Request-ID"]
    (entry,) = wait_until(lambda: [entry for entry in server.requests() if entry["id"] == request_id])
    assert (entry["file"], entry["status"], entry["outcome"]) == (name, 200, response.json()["verdict"])
    assert {"upload_s", "queue_s", "analysis_s", "total_s"} <= set(entry)
    assert "\x1b" not in server.log()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_only_the_worker_loads_torch(server, report):
    assert "libtorch" in Path(f"/proc/{server.workers()[0].pid}/maps").read_text()
    assert "libtorch" not in Path(f"/proc/{server.process.pid}/maps").read_text()


def test_the_manual_lists_every_code_and_setting():
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
    kinds, never_sent = [BlinktraceError], {"error", "bad_data", "bad_cluster", "bad_checkpoint"}
    for kind in kinds:
        kinds += kind.__subclasses__()
    ours = [kind for kind in kinds if kind.__module__.startswith(("blinktrace.", "blinktrace_api."))]
    names = {kind.code for kind in ours} - never_sent
    names |= set(Report.model_json_schema()["$defs"]["Caveat"]["properties"]["code"]["enum"])
    names |= {f"BLINKTRACE_{name.upper()}" for name in Settings.model_fields}

    assert {name for name in names if f"`{name}`" not in manual} == set()
