"""Pages in headless Chromium."""

import os
import shutil
import subprocess
import tempfile

import pytest

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1100,800 --dump-dom"
)


def rendered(page):
    """The page's markup after its scripts have run."""
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *_FLAGS.split(), *as_root, f"--user-data-dir={profile}"]
        return subprocess.check_output(
            [*command, page.as_uri()], encoding="utf-8", stderr=subprocess.DEVNULL, timeout=120
        )
