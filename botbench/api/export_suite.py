"""Write a suite as files, in the layout that Downward Lab reads."""

import csv
import io
from pathlib import Path
from typing import cast

from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError
from botbench.families.suite import suite_instances
from botbench.formats.files import AnyPath, check_folder, read_bytes, write_text
from botbench.pddl.writer import ENCODINGS, domain_text, problem_text
from botbench.planning.kinds import problem_text as json_text
from botbench.planning.result import judge


def export_suite(name: str, out: AnyPath) -> Path:
    """Write a suite's problems into the folder `out`, and return the path of `reference.csv`.

    Each family has a folder in `json` and in the folder of each PDDL encoding.
    """
    instances = suite_instances(name)
    check_folder(out)
    domains = {encoding: domain_text(encoding) for encoding in ENCODINGS}
    texts, reference = {}, io.StringIO()
    rows = csv.writer(reference, lineterminator="\n")
    rows.writerow(["family", "instance", "cost", "bound", "detours"])
    for instance in instances:
        problem, stem = cast(DetourProblem, instance.load()), f"{instance.family}/{instance.name}"
        texts[f"json/{stem}.json"] = json_text(problem)
        for encoding in ENCODINGS:
            texts[f"{encoding}/{instance.family}/domain.pddl"] = domains[encoding]
            texts[f"{encoding}/{stem}.pddl"] = problem_text(problem, encoding)
        assert instance.known
        known = judge(problem, instance.known)
        bound = "inf" if known.status == "unsolvable" else known.bound
        rows.writerow([instance.family, instance.name, known.cost, bound, known.detours])
    texts["reference.csv"] = reference.getvalue()
    files = {Path(out, path): text for path, text in texts.items()}
    for path, text in files.items():
        if path.exists() and read_bytes(path) != text.encode():
            raise InputError(f"{path}: this file would be lost; move it or choose another folder")
    for path, text in files.items():
        write_text(path, text)
    return Path(out, "reference.csv")
