import pytest

from tests.conftest import cli, data  # noqa: F401

FIGURES = []


@pytest.fixture
def figure():
    """Record a measured figure beside its target. A miss is reported and fails nothing."""

    def record(name, value, unit="", at_least=None, at_most=None):
        verdict = ""
        if at_least is not None:
            verdict = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
        if at_most is not None:
            verdict = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
        FIGURES.append(f"{name:<84} {value:>10.5g} {unit:<8} {verdict}".rstrip())

    return record


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for line in FIGURES:
        terminalreporter.line(line)
