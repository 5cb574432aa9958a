"""The largest inputs that we accept. docs/limits.md lists these and the rest."""

MAX_FILE_BYTES = 128 * 2**20
MAX_CITIES = 5_000
MAX_NODES = 1_000_000
MAX_EDGES = 4_000_000
MAX_MEDKITS = 200_000
MAX_HEALTH = 10_000
MAX_EDGE_COST = 10**12
MAX_COORDINATE = 10**9
MAX_BUDGET_SECONDS = 7 * 24 * 3600
MAX_FLOORS = 32
