"""Pages in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1200,900 "
    "--allow-file-access-from-files"
)
_FRAME = """<iframe width="{width}" height="{height}" src="{address}"></iframe><pre></pre><script>
const tick = () => new Promise((done) => setTimeout(done, 100));
window.onload = async () => {{
  const page = frames[0], find = (selector) => [...page.document.querySelectorAll(selector)];
  const facts = await (async () => {{ {script} }})().catch((error) => ({{ error: `${{error}}` }}));
  document.querySelector("pre").textContent = JSON.stringify(facts);
}};
</script>"""


def chromium(*arguments):
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *_FLAGS.split(), *as_root, f"--user-data-dir={profile}", *arguments]
        return subprocess.check_output(
            command, encoding="utf-8", stderr=subprocess.DEVNULL, timeout=120
        )


def observed(page, script, width=1100, height=800):
    """What a script returns that is given the window `page`, `find(selector)` and `tick()`.

    The page lies in a frame, since Chromium's own window cannot be as narrow as a phone.
    """
    with tempfile.TemporaryDirectory() as folder:
        frame = Path(folder, "frame.html")
        text = _FRAME.format(width=width, height=height, address=page.as_uri(), script=script)
        frame.write_text(f'<meta charset="utf-8">{text}', "utf-8")
        dom = chromium("--dump-dom", "--virtual-time-budget=5000", frame.as_uri())
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom, re.DOTALL)[1]))
