"""Reads T3D text back, with no code in common with the writer."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np


@dataclass
class Actor:
    kind: str
    name: str
    properties: dict = field(default_factory=dict)
    model: str = ""
    polygons: list = field(default_factory=list)

    @property
    def location(self):
        parts = dict(re.findall(r"([XYZ])=([-\d.]+)", self.properties.get("Location", "")))
        return np.array([float(parts.get(axis, 0)) for axis in "XYZ"])

    @property
    def faces(self):
        """Each polygon's corners in the world."""
        return [np.array(polygon["Vertex"]) + self.location for polygon in self.polygons]

    @property
    def bounds(self):
        corners = np.concatenate(self.faces)
        return np.concatenate([corners.min(axis=0), corners.max(axis=0)])

    @property
    def is_sheet(self):
        return self.properties.get("PolyFlags") == "264"


def read_actors(text):
    actors = []
    for line in map(str.strip, text.splitlines()):
        if found := re.fullmatch(r"Begin Actor Class=(\w+) Name=(\w+)", line):
            actors.append(Actor(*found.groups()))
        elif found := re.fullmatch(r"Begin Brush Name=(\w+)", line):
            actors[-1].model = found[1]
        elif line.startswith("Begin Polygon"):
            actors[-1].polygons.append({})
        elif found := re.fullmatch(r"(Origin|Normal|TextureU|TextureV|Vertex) +(\S+)", line):
            vector = [float(number) for number in found[2].split(",")]
            actors[-1].polygons[-1].setdefault(found[1], []).append(vector)
        elif found := re.fullmatch(r"([\w()]+)=(.*)", line):
            actors[-1].properties[found[1]] = found[2]
    return actors


def area_vector(corners):
    return np.cross(corners, np.roll(corners, -1, axis=0)).sum(axis=0) / 2


def winding_number(actor, point):
    """By solid angles: exactly 1 inside and 0 outside only if the brush is closed and faces out."""
    total = 0.0
    for corners in actor.faces:
        rays = corners - point
        a, *others = rays / np.linalg.norm(rays, axis=1, keepdims=True)
        for b, c in pairwise(others):
            total += 2 * np.arctan2(a @ np.cross(b, c), 1 + a @ b + b @ c + c @ a)
    return total / (4 * np.pi)


def is_solid(actors, points):
    """Apply the box brushes in order to a world that starts solid."""
    solid = np.ones(len(points), bool)
    for actor in actors:
        if "CsgOper" in actor.properties and not actor.is_sheet:
            box = actor.bounds
            inside = ((points > box[:3]) & (points < box[3:])).all(axis=1)
            solid[inside] = actor.properties["CsgOper"] == "CSG_Add"
    return solid
