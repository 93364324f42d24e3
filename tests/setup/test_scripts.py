"""scripts/start.py and check.py in a new checkout, with a real venv, pip and server."""

import ast
import os
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import zipfile
from contextlib import ExitStack, contextmanager

import httpx
import psutil
import pytest
from playwright.sync_api import expect

from tests.page.browser import chromium, require
from tests.server import wait_until


@pytest.fixture(scope="module")
def environment(checkout, tmp_path_factory):
    """No Node and no network. The lock is one small wheel, which lends the packages that run this test."""
    with zipfile.ZipFile(checkout / "lent-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("lent.pth", sysconfig.get_path("purelib"))
        wheel.writestr("lent-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: lent\nVersion: 1\n")
        wheel.writestr("lent-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("lent-1.dist-info/RECORD", "")
    (checkout / "requirements.txt").write_text("./lent-1-py3-none-any.whl\n")
    return os.environ | {"PATH": str(tmp_path_factory.mktemp("bin")), "PIP_NO_INDEX": "1"}


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def start_command(checkout, port, page_port):
    return [sys.executable, checkout / "scripts/start.py", "--port", str(port), "--page-port", str(page_port)]


def run(command, environment):
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)


@contextmanager
def started(checkout, environment, stop):
    """Yields the output and both ports. After `stop(pid)`, nothing may be left running."""
    ports, log = free_ports(), checkout / "log"
    with log.open("w") as output:
        script = subprocess.Popen(
            start_command(checkout, *ports), env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        wait_until(lambda: "is ready" in log.read_text() or script.poll() is not None, 300)
        assert script.poll() is None, log.read_text()
        children = psutil.Process(script.pid).children(recursive=True)
        yield log.read_text(), *ports
    finally:
        if script.poll() is None:
            stop(script.pid)
        script.wait(60)
    assert children
    assert not psutil.wait_procs(children, timeout=10)[1]
    assert "Traceback" not in log.read_text()


def test_without_node_it_serves_the_api_and_ctrl_c_leaves_nothing(checkout, environment):
    with started(checkout, environment, lambda pid: os.killpg(pid, signal.SIGINT)) as (output, port, _):
        assert "The page needs Node.js" in output
        assert "Serving the API alone" in output
        assert httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).json()["model_loaded"]


def test_the_page_reaches_the_api_on_its_other_port_and_a_kill_leaves_nothing(checkout, environment, pytestconfig):
    built = "api/blinktrace_api/page"
    require((pytestconfig.rootpath / built / "index.html").exists(), "The page is not built: run scripts/check.py")
    with ExitStack() as stack:
        page = stack.enter_context(chromium()).new_page()
        shutil.copytree(pytestconfig.rootpath / built, checkout / built)
        stack.callback(shutil.rmtree, checkout / built)
        with started(checkout, environment, lambda pid: os.kill(pid, signal.SIGTERM)) as (output, _, page_port):
            assert f"http://localhost:{page_port}" in output
            page.goto(f"http://localhost:{page_port}")
            expect(page.get_by_text("Model ready")).to_be_visible()


def test_check_gives_pytests_status_and_repeats_only_what_changed(checkout, environment):
    (checkout / "test_two.py").write_text("def test_passes(): pass\ndef test_fails(): assert False\n")
    check = [sys.executable, checkout / "scripts/check.py", "test_two.py"]
    assert run(check, environment).returncode == 1

    again = run([*check, "-k", "passes"], environment)
    assert again.returncode == 0
    assert "Installing" not in again.stdout

    lock = checkout / "requirements.txt"
    working = lock.read_text()
    lock.write_text("./missing-1-py3-none-any.whl\n")
    failed = run(check, environment)
    lock.write_text(working)
    assert "Could not install the Python packages" in failed.stderr


def test_an_old_node_is_named_and_a_bad_checkpoint_stops_it(checkout, environment, tmp_path):
    for name in ["node", "npm"]:
        (tmp_path / name).write_text("#!/bin/sh\necho v18.19.0\n")
        (tmp_path / name).chmod(0o755)
    command = [*start_command(checkout, *free_ports()), "--checkpoint", tmp_path / "lost.safetensors"]
    ended = run(command, environment | {"PATH": str(tmp_path)})
    assert "this is v18.19.0" in ended.stdout
    assert ended.returncode == 1
    assert "lost.safetensors" in ended.stderr
    assert "is ready" not in ended.stdout


def test_a_taken_port_is_named(checkout, environment):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ended = run(start_command(checkout, free_ports()[0], port), environment)
    assert ended.returncode == 1
    assert ended.stderr.startswith(f"Port {port} is in use")


@pytest.mark.parametrize("script", ["start.py", "check.py"])
@pytest.mark.parametrize("version", [(3, 8, 1), (3, 13, 0)])
def test_a_wrong_python_is_named(checkout, environment, script, version):
    for file in [script, "launcher/__init__.py"]:
        ast.parse((checkout / "scripts" / file).read_text(), feature_version=(3, 5))
    pretend = f"import platform, sys; sys.version_info = {version}; sys.path[0] = sys.argv[1]; "
    ended = run([sys.executable, "-c", f"{pretend}import {script[:-3]}", checkout / "scripts"], environment)
    assert ended.returncode == 1
    assert ended.stderr.startswith("blinktrace needs Python 3.11 or 3.12")
