"""The detour problem in PDDL, and plans read back from it."""
