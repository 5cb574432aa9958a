"""Detour problems in the planners' languages, and their plans read back."""

from botbench.pddl.writer import ENCODINGS, check_encoding, write_pddl

__all__ = ["ENCODINGS", "check_encoding", "write_pddl"]
