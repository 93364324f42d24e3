"""The project installed outside its checkout."""

import json
import os
import shutil
import subprocess
import sys

import pytest

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]
# Python runs it at the start of every process, workers included.
SITECUSTOMIZE = """
import os, sys

def refuse_the_network(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and isinstance(arguments[1], tuple)):
        print("Tried the network:", arguments, file=sys.stderr)
        os._exit(3)

sys.addaudithook(refuse_the_network)
"""


def install(source, target):
    subprocess.run([*PIP, "install", *OFFLINE, "--no-compile", "--target", target, source], check=True)
    return {path.relative_to(target).as_posix() for path in target.glob("blinktrace*/**/*") if path.is_file()}


@pytest.fixture(scope="module")
def from_wheel(checkout, tmp_path_factory):
    page = checkout / "api/blinktrace_api/page"
    (page / "assets").mkdir(parents=True)
    for name in ["index.html", "assets/index.js", "sources.stamp"]:
        (page / name).write_text("built")
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, checkout], check=True)
    return folder / "site", install(next(folder.glob("*.whl")), folder / "site")


def test_a_wheel_analyses_offline_and_writes_the_html_report(from_wheel, face_video, tmp_path):
    site, _ = from_wheel
    (site / "sitecustomize.py").write_text(SITECUSTOMIZE)
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}, "text": True}
    home = subprocess.check_output([sys.executable, "-c", "import blinktrace; print(blinktrace.__file__)"], **options)
    assert home.startswith(str(site))

    command = [sys.executable, site / "bin/blinktrace", "analyze", face_video, "--json", "--html", "reports"]
    report = json.loads(subprocess.check_output(command, **options))
    assert report["sequences"]
    [html] = tmp_path.glob("reports/*.html")
    assert report["model"]["sha256"] in html.read_text(encoding="utf-8")


def test_a_wheel_holds_the_built_page(from_wheel):
    page = {name.partition("/page/")[2] for name in from_wheel[1] if "/page/" in name}
    assert page == {"index.html", "assets/index.js"}


@pytest.mark.skipif(not shutil.which("git"), reason="Needs git")
def test_an_install_from_git_is_the_wheel_without_the_page(checkout, from_wheel, tmp_path):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for step in [["init", "--quiet"], ["add", "."], [*identity, "commit", "--quiet", "--message", "Sources"]]:
        subprocess.run(["git", *step], cwd=checkout, check=True)
    assert install(f"git+{checkout.as_uri()}", tmp_path) == {name for name in from_wheel[1] if "/page/" not in name}
