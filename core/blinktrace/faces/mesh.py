"""MediaPipe's face detector and face mesh, run on regions that the caller chooses."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self

import numpy as np
from mediapipe.python import CalculatorGraph, ImageFormat, packet_creator, packet_getter
from mediapipe.python._framework_bindings._packet_getter import _get_serialized_proto
from mediapipe.python.solutions.face_detection import FaceDetection

from blinktrace import crops
from blinktrace.frame import Frame

_INPUT_SIDE = 192  # of both networks
# The refined mesh's network alone, without the detector, the cropping and the memory of earlier frames
# that MediaPipe's FaceMesh wraps around it.
_MESH_GRAPH = """
input_stream: "image"  output_stream: "points"  output_stream: "presence"
node { calculator: "TensorConverterCalculator"  input_stream: "IMAGE:image"  output_stream: "TENSORS:input"
       options { [mediapipe.TensorConverterCalculatorOptions.ext] { zero_center: false } } }
node { calculator: "TfLiteCustomOpResolverCalculator"  output_side_packet: "OP_RESOLVER:ops" }
node { calculator: "InferenceCalculator"  input_stream: "TENSORS:input"  input_side_packet: "OP_RESOLVER:ops"
       output_stream: "TENSORS:output"
       options { [mediapipe.InferenceCalculatorOptions.ext] {
         model_path: "mediapipe/modules/face_landmark/face_landmark_with_attention.tflite"
         delegate { xnnpack { num_threads: 1 } } } } }
node { calculator: "SplitTensorVectorCalculator"  input_stream: "output"  output_stream: "parts"  output_stream: "flag"
       options { [mediapipe.SplitVectorCalculatorOptions.ext] { ranges { end: 6 }  ranges { begin: 6  end: 7 } } } }
node { calculator: "TensorsToFloatsCalculator"  input_stream: "TENSORS:flag"  output_stream: "FLOATS:presence" }
node { calculator: "TensorsToFaceLandmarksWithAttention"
       input_stream: "TENSORS:parts"  output_stream: "LANDMARKS:points" }
"""
# One point of a serialised NormalizedLandmarkList. Reading them as objects costs a sixth of the network's time.
_POINT = np.dtype({"names": ["x", "y", "z"], "formats": ["<f4"] * 3, "offsets": [3, 8, 13], "itemsize": 17})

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
        angle = crops.roll(*crops.eye_centres(points))
        cos, sin = np.cos(angle), np.sin(angle)
        axes = np.array([[1, 0], [0, 1], [cos, sin], [-sin, cos]]) @ points[:, :2].T  # the frame's, then the face's
        low, high = axes.min(1), axes.max(1)
        x, y = (low + high)[:2] / 2
        return cls(x, y, 1.5 * float((high - low)[2:].max()), angle)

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
            self._mesh = CalculatorGraph(graph_config=_MESH_GRAPH)
            self._outputs: dict[str, Any] = {}
            for stream in ("points", "presence"):
                self._mesh.observe_output_stream(stream, self._outputs.__setitem__)
            self._mesh.start_run()
            self._stamps = count()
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

    def presence(self, frame: Frame, region: Square) -> float:
        """The mesh network's logit that `region` holds an upright face."""
        return self._run(frame, region)[0]

    def fit(self, frame: Frame, region: Square) -> np.ndarray | None:
        """The mesh (468, 3) of the face in `region`, in the frame's pixels, or None if no face is there."""
        presence, points = self._run(frame, region)
        return None if presence < 0 else points

    def settle(self, frame: Frame, region: Square) -> np.ndarray | None:
        """Like `fit`, but fits again while the face is off-centre, where the mesh is less exact."""
        for _ in range(3):
            if (points := self.fit(frame, region)) is None:
                return None
            before, region = region, Square.around(points)
            if region.offset_from(before) < 0.06 and 0.9 < region.side / before.side < 1.1:
                break
        return points

    def _run(self, frame: Frame, region: Square) -> tuple[float, np.ndarray]:
        to_frame = region.input_to_frame()
        image = packet_creator.create_image_frame(frame.cut(to_frame, _INPUT_SIDE), image_format=ImageFormat.SRGB)
        self._mesh.add_packet_to_input_stream("image", image.at(next(self._stamps)))
        self._mesh.wait_until_idle()
        found = np.frombuffer(_get_serialized_proto(self._outputs["points"]), _POINT)
        points = np.column_stack([found[axis] for axis in "xyz"])[: crops.MESH_POINTS].astype(float)
        presence = float(packet_getter.get_float_list(self._outputs["presence"])[0])
        return presence, crops.transformed(points * _INPUT_SIDE, to_frame)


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
