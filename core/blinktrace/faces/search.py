"""Where and how often to look for faces that are not being followed yet."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from blinktrace.faces.mesh import FaceMesh, Square
from blinktrace.frame import Frame

_SAME_FACE_OFFSET = 0.25
# The mesh's presence. Ears and hands reach about 5, toys 15, and a face that is the wrong way up 23. So a dim or
# hidden face, at about 10, is followed only while there is no other.
_FIRST_FACE, _FURTHER_FACE, _SURELY_UPRIGHT = 5, 15, 23
_TURNS = (math.pi / 2, -math.pi / 2, math.pi)  # a camera held sideways or upside down
_TILE_FROM_PX = 800  # in a smaller frame, the whole view finds every face that is large enough to judge


class Search:
    """The detector costs as much as two meshes, so it runs rarely while faces are being followed."""

    def __init__(self, mesh: FaceMesh) -> None:
        self._mesh = mesh
        self._whole_s = self._thorough_s = -math.inf
        self._turn = 0

    def new_faces(self, frame: Frame, known: list[Square], *, just_lost: bool = False) -> list[np.ndarray]:
        """The meshes of faces outside the `known` regions, if a search is due."""
        found: list[np.ndarray] = []
        taken = list(known)
        for view in self._views(frame, taken, just_lost):
            for region in self._mesh.detect(frame, view):
                if overlaps(region, taken):
                    continue
                upright, presence = self._upright(frame, region)
                if presence < (_FURTHER_FACE if taken else _FIRST_FACE):
                    continue
                points = self._mesh.settle(frame, upright)
                if points is not None and not overlaps(Square.around(points), taken):
                    found.append(points)
                    taken.append(Square.around(points))
        return found

    def _upright(self, frame: Frame, region: Square) -> tuple[Square, float]:
        """The detector may find a face the wrong way up, and be surer of that. The mesh would then keep it so."""
        presences = {region: self._mesh.presence(frame, region)}
        for angle in (0, *_TURNS):
            if max(presences.values()) > _SURELY_UPRIGHT:
                break
            found = self._mesh.detect(frame, Square(region.x, region.y, 3 * region.side, angle))
            presences |= {other: self._mesh.presence(frame, other) for other in found if overlaps(other, [region])}
        return max(presences.items(), key=lambda pair: pair[1])

    def _views(self, frame: Frame, taken: list[Square], just_lost: bool) -> Iterator[Square]:
        """`taken` grows while this is read, so the rarer views are only tried when the others found nothing."""
        if not just_lost and frame.time_s - self._whole_s < (0.95 if taken else 0.15):
            return
        first, self._whole_s = self._whole_s == -math.inf, frame.time_s
        width, height = frame.size
        whole = Square(width / 2, height / 2, max(width, height))
        yield whole
        tiles = _tiles(width, height)
        if first or (not taken and frame.time_s - self._thorough_s > 0.95):
            self._thorough_s = frame.time_s
            if not taken:  # a face may fill the picture
                yield Square(whole.x, whole.y, 2 * whole.side)
            if whole.side >= _TILE_FROM_PX or not taken:
                yield from tiles
            for angle in _TURNS:
                if not taken:
                    yield Square(whole.x, whole.y, whole.side, angle)
            if not taken:  # both small and turned: one way each time
                yield from (replace(tile, angle=_TURNS[self._turn % len(_TURNS)]) for tile in tiles)
                self._turn += 1
        elif whole.side >= _TILE_FROM_PX and taken and min(r.side for r in taken) < whole.side / 5:
            self._turn += 1  # where one face is small, others may be too small for the whole view
            if self._turn % 2:
                yield tiles[self._turn // 2 % len(tiles)]


def overlaps(region: Square, others: list[Square]) -> bool:
    return any(region.offset_from(other) < _SAME_FACE_OFFSET for other in others)


def _tiles(width: int, height: int) -> list[Square]:
    side = 0.42 * max(width, height)

    def centres(extent: int) -> np.ndarray:
        count = math.ceil((extent - side) / (0.75 * side)) + 1
        return np.linspace(side / 2, extent - side / 2, count) if count > 1 else np.array([extent / 2])

    return [Square(x, y, side) for y in centres(height) for x in centres(width)]
