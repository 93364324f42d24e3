"""docker-compose.yml as Compose itself reads it. No Docker engine is needed."""

import json
import os
import shutil
import subprocess

import pytest

from blinktrace_api.settings import Settings

pytestmark = pytest.mark.skipif(not shutil.which("docker-compose"), reason="Needs docker-compose on PATH")


@pytest.fixture
def service(pytestconfig):
    def configured(**settings):
        command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
        environment = {"PATH": os.environ["PATH"], **settings}
        config = json.loads(subprocess.check_output(command, cwd=pytestconfig.rootpath, env=environment))
        return config["services"]["blinktrace"]

    return configured


def test_both_ports_stay_on_loopback_unless_opened(service):
    ports = {(port["host_ip"], port["published"], port["target"]) for port in service()["ports"]}
    assert ports == {("127.0.0.1", "8000", 8000), ("127.0.0.1", "5173", 8000)}
    assert {port["host_ip"] for port in service(BLINKTRACE_BIND="0.0.0.0")["ports"]} == {"0.0.0.0"}


def test_a_checkpoint_is_served_only_when_one_is_named(service, pytestconfig):
    assert not service()["environment"]["BLINKTRACE_CHECKPOINT"]
    named = service(BLINKTRACE_CHECKPOINT="runs/mine/best.safetensors")
    [mount] = named["volumes"]
    assert mount["source"] == str(pytestconfig.rootpath / "runs/mine/best.safetensors")
    assert mount["target"] == named["environment"]["BLINKTRACE_CHECKPOINT"]
    assert mount["read_only"]


def test_it_passes_on_settings_that_the_server_has(service):
    environment = service(BLINKTRACE_WORKERS="3")["environment"]
    assert environment["BLINKTRACE_WORKERS"] == "3"
    assert set(environment) <= {f"BLINKTRACE_{name.upper()}" for name in Settings.model_fields}
