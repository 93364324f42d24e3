"""The result of analysing one video. The library, the command, the service and the page all use this shape."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Region = Literal["eyes", "face"]
Verdict = Literal["REAL", "FAKE", "INCONCLUSIVE"]
WarningCode = Literal[
    "face_missing",
    "face_too_small",
    "too_brief",
    "too_dark",
    "too_blurred",
    "no_colour",
    "no_motion",
    "uncertain",
    "partly_fake",
    "several_faces",
    "damaged_video",
    "resolution_changed",
    "low_frame_rate",
]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Blink(_Frozen):
    start_s: float
    end_s: float


class Sequence(_Frozen):
    """A stretch of one face that was scored together. In a long video neighbours are merged."""

    start_s: float
    end_s: float
    fake_probability: float


class Overlay(_Frozen):
    """A Grad-CAM map over the crop that the model saw."""

    time_s: float
    region: Region
    image: str = Field(description="A JPEG data URL")


class Caveat(_Frozen):
    code: WarningCode
    message: str


class Box(_Frozen):
    """Where a face is, in fractions of the picture as a player shows it."""

    time_s: float
    x: float
    y: float
    width: float
    height: float


class EyeOpenness(_Frozen):
    time_s: float
    ear: float | None = Field(description="The eye aspect ratio; null marks a gap in which the face was not seen")


class Span(_Frozen):
    start_s: float
    end_s: float


class Finding(_Frozen):
    verdict: Verdict = Field(description="REAL means that no manipulation was found, not that there is none")
    fake_probability: float | None = Field(description="Calibrated; null when nothing could be scored")
    confidence: float | None = Field(description="The probability of the verdict; null when it is INCONCLUSIVE")
    blink_rate: float | None = Field(description="Per minute of visible eyes; null when they were seen too briefly")
    blinks: list[Blink]
    sequences: list[Sequence]
    overlays: list[Overlay]
    warnings: list[Caveat]


class Face(Finding):
    id: int = Field(description="From 1, in order of appearance")
    thumbnail: str = Field(description="A JPEG data URL")
    visible: list[Span] = Field(description="When the face was seen; `boxes` may be interpolated inside a span")
    boxes: list[Box]
    eye_openness: list[EyeOpenness]


class VideoInfo(_Frozen):
    duration_s: float
    width: int
    height: int
    sha256: str


class ModelInfo(_Frozen):
    name: str
    sha256: str
    real_below: float = Field(description="A fake probability under this is REAL")
    fake_above: float = Field(description="A fake probability over this is FAKE")
    known_misses: list[str] = Field(description="Kinds of fake that this model was measured to miss")


class Report(Finding):
    """The top-level finding is that of the face that decided the verdict, with the video's own warnings added."""

    summary: str = Field(description="The verdict and what it means, in plain words")
    deciding_face: int | None = Field(description="The id of that face; null when it was too dark to find any")
    faces: list[Face]
    video: VideoInfo
    model: ModelInfo


class Progress(_Frozen):
    stage: Literal["analysing", "explaining"]
    done_s: float = Field(description="Seconds of video read so far")
    total_s: float | None = Field(description="Null when the file does not state its length")
