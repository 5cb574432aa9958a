import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips",
        action="store_true",
        help="fail a test that would be skipped for lack of a planner, a program or a file",
    )


def _skip_as_failure(node, report):
    if report.skipped and node.config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"--no-skips: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _skip_as_failure(item, (yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _skip_as_failure(collector, (yield))


@pytest.fixture(scope="session")
def data():
    """The folder of reference files, which are not ours to ship."""
    if "BOTBENCH_DATA" not in os.environ:
        pytest.skip("BOTBENCH_DATA is not set")
    return Path(os.environ["BOTBENCH_DATA"]).resolve()


@pytest.fixture
def cli(tmp_path):
    """Run the command in `tmp_path`, and insist on its exit status and on no traceback."""

    def run(*arguments, status=0):
        command = [sys.executable, "-m", "botbench", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
