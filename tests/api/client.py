"""Ways to talk to the server, from the ordinary to the hand-made request that stops half-way."""

import http.client
import json
import socket
from contextlib import contextmanager

import av
import httpx

HEAD = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="clip.mp4"\r\n\r\n'
TAIL = b"\r\n--cut--\r\n"
MULTIPART = {"Content-Type": "multipart/form-data; boundary=cut"}


def request(server, method, route, **options):
    return httpx.request(method, server.url + route, timeout=300, trust_env=False, **options)


def predict(server, video, route="/predict", name="clip.mp4", **options):
    content = video if isinstance(video, bytes) else video.read_bytes()
    return request(server, "POST", route, files={"file": (name, content)}, **options)


def error_of(response):
    """The status and the code, having checked the shape and that nothing of the server shows."""
    (error,) = response.json().values()
    assert response.json() == {"error": {"code": error["code"], "message": error["message"]}}
    assert len(error["message"]) > 20
    assert not any(leak in error["message"] for leak in ("Traceback", "/proc/", "/tmp/", ".py"))
    return response.status_code, error["code"]


@contextmanager
def open_post(server, body, route="/predict", length=None, headers=""):
    """Sends `body` as the start of a request of `length` bytes, and leaves the connection open."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=300) as connection:
        head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {MULTIPART['Content-Type']}\r\n{headers}"
        connection.sendall(f"{head}Content-Length: {length or len(body)}\r\n\r\n".encode() + body)
        yield connection


def answer(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return httpx.Response(response.status, headers=response.getheaders(), content=response.read())


@contextmanager
def streaming(server, video):
    """The events of /predict/stream as they arrive. Leaving the block closes the connection."""
    files = {"file": ("clip.mp4", video.read_bytes())}
    with httpx.stream("POST", server.url + "/predict/stream", files=files, timeout=300, trust_env=False) as response:
        assert response.status_code == 200
        yield map(json.loads, response.iter_lines())


def until_analysing(events):
    assert any(event.get("stage") == "analysing" for event in events)


def write_looped(source, path, times):
    """A long video at no cost: the source's packets over and over."""
    with av.open(path, "w") as output:
        stream = None
        for turn in range(times):
            with av.open(source) as clip:
                video = clip.streams.video[0]
                stream = stream or output.add_stream_from_template(video)
                for packet in clip.demux(video):
                    if packet.dts is not None:
                        packet.pts += turn * video.duration
                        packet.dts += turn * video.duration
                        packet.stream = stream
                        output.mux(packet)
    return path
