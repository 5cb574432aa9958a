import subprocess
import sys
import time

import pytest

from botbench.supervisor.worker import Worker
from tests.experiments.support import busy_core

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
SPIN = "import time\nend = time.process_time() + {}\nwhile time.process_time() < end: pass"


def spin_in_child(seconds):
    subprocess.run([sys.executable, "-S", "-c", SPIN.format(seconds)], check=True)


WORK = {
    "itself": lambda: exec(SPIN.format(0.2)),
    "a child": lambda: spin_in_child(0.2),
    "brief children": lambda: [spin_in_child(0.01) for _ in range(20)],
    "sleep": lambda: time.sleep(0.6),
    "hoard": lambda: len(b"x" * 200 * 2**20),
    "nothing": lambda: None,
}


def serve(channel):
    while True:
        WORK[channel.receive()]()
        channel.send(None)


@pytest.fixture(scope="module")
def measure():
    with busy_core() as core, Worker(serve, core=core) as worker:

        def run(work):
            meter = worker.meter()
            worker.send(work)
            while True:
                try:
                    worker.receive(meter.next_look - time.perf_counter())
                    return meter.usage()
                except TimeoutError:
                    meter.look()

        run("nothing")
        yield run


@pytest.mark.parametrize("work", ["itself", "a child", "brief children"])
def test_work_on_a_shared_core_loses_time(measure, work):
    usage = measure(work)
    assert 0.18 < usage.cpu_seconds < 0.8
    assert usage.lost_seconds > 0.5 * usage.cpu_seconds


def test_sleep_on_a_shared_core_loses_next_to_none(measure):
    usage = measure("sleep")
    assert usage.cpu_seconds < 0.05
    assert usage.lost_seconds < 0.15


def test_the_peak_is_that_of_one_run(measure):
    assert measure("hoard").peak_mb - measure("nothing").peak_mb == pytest.approx(200, abs=10)
