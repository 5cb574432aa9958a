"""A bot that speaks GameBots2004 itself, as one in any other language would.

It runs from nav point to nav point at random. `bot.toml` beside it says how it is started.
"""

import math
import random
import re
import socket
import sys

host, port, seed = sys.argv[1:]
random.seed(seed)
places, links, goal = {}, {}, None
with socket.create_connection((host, int(port))) as server:
    server.sendall(b"READY\r\nINIT {Name Sockets}\r\n")
    for line in server.makefile():
        name, values = line.split()[0], dict(re.findall(r"\{(\w+) ([^}]*)\}", line))
        place = [float(number) for number in values.get("Location", "0").split(",")]
        if name == "NAV" and values["Id"] not in places:
            places[values["Id"]] = place
            neighbours = links[values["Id"]] = []
        elif name == "INGP":
            neighbours.append(values["Id"])
        elif name == "SPW":
            goal = None
        elif name == "SLF" and (goal is None or math.dist(places[goal], place) < 50):
            here = min(places, key=lambda nav: math.dist(places[nav], place))
            goal = random.choice(links[here] or [here])
            x, y, z = places[goal]
            server.sendall(f"MOVE {{FirstLocation {x},{y},{z}}}\r\n".encode())
