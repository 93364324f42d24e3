"""MediaPipe's face detector and face mesh, run on regions that the caller chooses."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from google.protobuf import text_format
from mediapipe.framework.calculator_pb2 import CalculatorGraphConfig
from mediapipe.framework.formats.rect_pb2 import NormalizedRect
from mediapipe.python.solution_base import SolutionBase
from mediapipe.python.solutions.face_detection import FaceDetection

from blinktrace import crops
from blinktrace.frame import Frame

_INPUT_SIDE = 192  # of both networks
# The mesh alone, without the detector and the memory of earlier frames that FaceMesh wraps around it.
_MESH_GRAPH = """
input_stream: "image"  input_stream: "roi"  input_side_packet: "refine"  output_stream: "landmarks"
node {
  calculator: "FaceLandmarkCpu"
  input_stream: "IMAGE:image"  input_stream: "ROI:roi"  input_side_packet: "WITH_ATTENTION:refine"
  output_stream: "LANDMARKS:landmarks"
}
"""
_WHOLE_IMAGE = NormalizedRect(x_center=0.5, y_center=0.5, width=1, height=1)

warnings.filterwarnings("ignore", message="SymbolDatabase.GetPrototype")


@dataclass(frozen=True)
class Square:
    """A square region of a frame, turned by `angle` radians."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def around(cls, points: np.ndarray) -> Self:
        """The region in which the mesh expects to find these points again."""
        low, high = points[:, :2].min(0), points[:, :2].max(0)
        angle = crops.roll(*crops.eye_centres(points))
        level = crops.transformed(points, crops.similarity(np.zeros(2), np.zeros(2), 1, -angle))
        x, y = (low + high) / 2
        return cls(x, y, 1.5 * float(np.ptp(level[:, :2], axis=0).max()), angle)

    def offset_from(self, other: "Square") -> float:
        """The distance between the centres, in sides."""
        return float(np.hypot(self.x - other.x, self.y - other.y)) / max(self.side, other.side)

    def input_to_frame(self) -> np.ndarray:
        middle = np.full(2, _INPUT_SIDE / 2)
        return crops.similarity(middle, np.array([self.x, self.y]), self.side / _INPUT_SIDE, self.angle)


class FaceMesh:
    """Keeps nothing between calls, so one instance serves any number of videos, one at a time."""

    def __init__(self) -> None:
        with _native_logs_muted():
            self._detector = FaceDetection(min_detection_confidence=0.5, model_selection=1)
            graph = text_format.Parse(_MESH_GRAPH, CalculatorGraphConfig())
            self._mesh = SolutionBase(graph_config=graph, side_inputs={"refine": True}, outputs=["landmarks"])
            blank, whole = Frame.from_rgb(np.zeros((16, 16, 3), np.uint8)), Square(8, 8, 16)
            self.detect(blank, whole)  # the networks load, and log, on first use
            self.fit(blank, whole)

    def detect(self, frame: Frame, view: Square) -> list[Square]:
        """Regions of `view` that probably hold a face."""
        to_frame = view.input_to_frame()
        found = []
        for detection in self._detector.process(frame.cut(to_frame, _INPUT_SIDE)).detections or []:
            box = detection.location_data.relative_bounding_box
            left, right = detection.location_data.relative_keypoints[:2]
            centre = np.array([box.xmin + box.width / 2, box.ymin + box.height / 2]) * _INPUT_SIDE
            x, y, _ = to_frame @ [*centre, 1]
            angle = view.angle + crops.roll(np.array([left.x, left.y]), np.array([right.x, right.y]))
            found.append(Square(x, y, 1.5 * max(box.width, box.height) * view.side, angle))
        return found

    def fit(self, frame: Frame, region: Square) -> np.ndarray | None:
        """The mesh (468, 3) of the face in `region`, in the frame's pixels, or None if no face is there."""
        to_frame = region.input_to_frame()
        found = self._mesh.process({"image": frame.cut(to_frame, _INPUT_SIDE), "roi": _WHOLE_IMAGE}).landmarks
        if found is None:
            return None
        points = np.array([(p.x, p.y, p.z) for p in found.landmark[: crops.MESH_POINTS]])
        return crops.transformed(points * _INPUT_SIDE, to_frame)

    def settle(self, frame: Frame, region: Square) -> np.ndarray | None:
        """Like `fit`, but fits again while the face is off-centre, where the mesh is less exact."""
        for _ in range(3):
            if (points := self.fit(frame, region)) is None:
                return None
            before, region = region, Square.around(points)
            if region.offset_from(before) < 0.06 and 0.9 < region.side / before.side < 1.1:
                break
        return points


@contextmanager
def _native_logs_muted() -> Iterator[None]:
    """MediaPipe's C++ writes notices straight to the standard error descriptor, and no setting stops it."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
