import itertools
import subprocess
import sys
from contextlib import closing
from functools import partial

import psutil
import pytest

from blinktrace.errors import CheckpointError, NoFaceError
from blinktrace.workers import Worker, WorkerCrashedError, WorkerHungError, WorkFailedError, run_all
from tests.cli import jobs
from tests.server import has_ended, wait_until


@pytest.fixture
def setup(tmp_path):
    return partial(jobs.note_setup, tmp_path)


def test_every_item_comes_back_once_and_each_worker_is_set_up_once(setup, tmp_path):
    results = list(run_all(setup, jobs.act, range(200), workers=2))

    assert sorted(results) == [(number, number**2) for number in range(200)]
    assert 1 <= len(list(tmp_path.glob("setup-*"))) <= 2


def test_a_fault_costs_only_its_own_item(setup, capfd):
    items = ["refuse", "bug", "crash", "crash once", "hang", "slow", "print", 3]

    results = dict(run_all(setup, jobs.act, items, workers=3, stall_s=2))

    assert isinstance(results["refuse"], NoFaceError)
    assert isinstance(results["bug"], WorkFailedError)
    assert isinstance(results["crash"], WorkerCrashedError)
    assert isinstance(results["hang"], WorkerHungError)
    assert [results[item] for item in ("crash once", "slow", "print", 3)] == ["done", "done", "done", 9]
    output = capfd.readouterr()
    assert output.out == ""
    assert "/a/private/path" in output.err
    assert "private" not in str(results["bug"])


def test_a_failed_setup_ends_the_run():
    with pytest.raises(CheckpointError, match="No model"):
        list(run_all(jobs.fail_setup, jobs.act, range(100), workers=2))


def test_stopping_early_ends_the_workers_and_reads_few_items(setup):
    items = itertools.repeat("pid", 1000)
    with closing(run_all(setup, jobs.act, items, workers=1)) as results:
        _, pid = next(results)

    assert not psutil.pid_exists(pid)
    assert len(list(items)) > 990


def test_cancelled_work_stops_and_the_process_stays_warm(setup):
    def give_up(_):
        raise InterruptedError

    with closing(Worker(setup, stall_s=60)) as worker:
        worker.start()
        pid = worker.run(jobs.act, "pid")
        with pytest.raises(InterruptedError):
            worker.run(jobs.act, "endless", give_up)

        assert worker.run(jobs.act, "pid") == pid
        assert worker.run(jobs.act, "slow") == "done"


def test_a_hung_worker_dies_with_a_killed_parent():
    script = (
        "from blinktrace.workers import run_all; from tests.cli import jobs\n"
        "for _, pid in run_all(dict, jobs.act, ['pid', 'hang'], workers=1): print(pid, flush=True)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()

    assert wait_until(lambda: has_ended(worker), 30)
