"""The contract that every detector follows: clip in, logit out, with the crops that it needs declared."""

from abc import ABC, abstractmethod
from typing import ClassVar, NotRequired, TypedDict

from pydantic import BaseModel, ConfigDict, PositiveInt
from torch import Tensor, nn

from blinktrace.crops import Stream

# One (B, T / every, 3, H, W) tensor of 0..1 pixels per stream, "ear" (B, T) and "landmarks" (B, T, 468, 2).
# `classify` gets the same keys with (B, T / every, ...) features in place of pixels.
# A training phase may leave streams out, and then asks only for the others' frame logits.
Batch = dict[str, Tensor]


class Output(TypedDict):
    logits: Tensor  # (B, 2): real, fake
    frame_logits: NotRequired[dict[str, Tensor]]  # per stream, (B, T / every): each frame judged alone
    smoothed_logits: NotRequired[Tensor]  # (B, faces): that each is a real face after a beauty filter, and no fake
    attention: NotRequired[Tensor]  # (B, T, heads, tokens), while training
    branches: NotRequired[dict[str, Tensor]]  # by name, (B, width): the features that `blinktrace probe` fits on


class Options(BaseModel):
    """A detector's architecture, as recipes give it and checkpoints store it."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Detector(nn.Module, ABC):
    """Frames are embedded one by one, so that overlapping windows share the work; `classify` then reads a window.

    Subclasses are built as `cls(options, pretrained)`, and touch the network only if `pretrained` is true.
    """

    name: ClassVar[str]
    options_type: ClassVar[type[Options]]
    add_ons: ClassVar[tuple[str, ...]] = ()  # modules that may be added to a trained model, or left off it

    def __init__(self, options: Options, streams: dict[str, Stream], window: int) -> None:
        super().__init__()
        self.options = options
        self.streams = streams
        self.window = window  # in steps; a clip may be shorter

    @abstractmethod
    def embed(self, stream: str, images: Tensor) -> Tensor:
        """(N, 3, H, W) pixels in 0..1 to (N, ...) features."""

    @abstractmethod
    def classify(self, features: Batch) -> Output: ...

    @abstractmethod
    def cam_layer(self, stream: str) -> nn.Module:
        """The layer of `embed` that Grad-CAM explains: it gives a map (N, C, h, w) or tokens (N, 1 + h * w, C)."""

    def forward(self, batch: Batch) -> Output:
        features = {
            stream: self.embed(stream, batch[stream].flatten(0, 1)).unflatten(0, batch[stream].shape[:2])
            for stream in self.streams
            if stream in batch
        }
        return self.classify(batch | features)


class FaceOptions(Options):
    """Of a detector that reads the whole face and nothing else."""

    size: PositiveInt = 224
    faces: PositiveInt = 16  # in a window
    every: PositiveInt = 1  # steps from one face to the next


class FaceDetector(Detector):
    """Has one stream, "face"."""

    def __init__(self, options: FaceOptions) -> None:
        stream = Stream("face", options.size, options.size, options.every)
        super().__init__(options, {"face": stream}, options.faces * options.every)


class FrameDetector(FaceDetector):
    """Judges each face alone: `embed` gives its two logits, and a window's are their mean."""

    def classify(self, features: Batch) -> Output:
        real, fake = features["face"].unbind(-1)
        return {"logits": features["face"].mean(1), "frame_logits": {"face": fake - real}}


def fake_logit(output: Output) -> Tensor:
    """The log odds of fake, (B,)."""
    return output["logits"][:, 1] - output["logits"][:, 0]


def discounted(logit: Tensor, doubt: Tensor) -> Tensor:
    """Takes the share `doubt` off evidence of a fake that has an innocent explanation too.

    It goes no further than to undecided, because a fake can have the same excuse.
    """
    return logit - doubt.clamp(0, 1) * logit.relu()
