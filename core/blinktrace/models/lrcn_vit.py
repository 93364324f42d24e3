"""LRCN-ViT: a long-term recurrent network (Donahue et al., 2015) over eye crops, a ViT backbone and blink dynamics."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from blinktrace.crops import Stream
from blinktrace.errors import DataError
from blinktrace.models.backbone import Backbone
from blinktrace.models.base import Batch, Detector, Options, Output, discounted, fake_logit
from blinktrace.models.patches import MotionNet, OwnVote, PatchNet
from blinktrace.models.smoothing import SmoothingProbe, smoothed_probability
from blinktrace.prefilter import Prefilter

EYES, FACE, MOTION = "frames", "face", "motion"
_HIDDEN, _BLINK, _NARROW = 256, 128, 64


class LrcnVitOptions(Options):
    """The defaults are the research plan's model."""

    window: PositiveInt = 16
    eye_backbone: str | None = "vit_small_patch16_224.augreg_in21k_ft_in1k"
    eye_blocks: PositiveInt | None = None
    eye_size: tuple[PositiveInt, PositiveInt] = (224, 224)
    eye_every: PositiveInt = 1
    eye_vote: float = 0.3  # its weight, where the face's is 1
    face_backbone: str | None = None
    face_size: PositiveInt = 160
    face_every: PositiveInt = 4
    # A `PatchNet` for each entry, of so many of the backbone's stages, in place of the whole backbone. They read the
    # faces in turn, so the ensemble costs what one network does.
    face_stages: tuple[PositiveInt, ...] = ()
    motion_stages: PositiveInt | None = None  # of the face's backbone, for a `MotionNet`
    motion_size: PositiveInt = 112
    motion_vote: float = 0.4
    prefilter: Prefilter | None = None  # for the face and motion streams
    use_ear: bool = True
    # Each frame also votes alone, and the recurrent path corrects the vote. Encoders can then learn from stills.
    frame_votes: bool = False
    smoothing_probes: bool = False  # one on each face encoder, to discount a score that a beauty filter explains
    # The LSTM also reads how much each feature, and the EAR, changed since the step before.
    differences: bool = False
    shuffle_frames: bool = False


class _Reader(NamedTuple):
    stream: Stream
    encoder: Backbone | PatchNet
    vote: float


def _readers(options: LrcnVitOptions, pretrained: bool) -> Iterator[tuple[str, _Reader]]:
    if options.eye_backbone:
        stream = Stream("eyes", *options.eye_size, every=min(options.eye_every, options.window))
        eyes = Backbone(options.eye_backbone, options.eye_size, pretrained, options.eye_blocks)
        yield EYES, _Reader(stream, eyes, options.eye_vote if options.face_backbone else 1.0)
    if not (backbone := options.face_backbone):
        return
    size, every = (options.face_size, options.face_size), min(options.face_every, options.window)
    face = Stream("face", *size, every, prefilter=options.prefilter)
    if not (count := len(options.face_stages)):
        yield FACE, _Reader(face, Backbone(backbone, size, pretrained), 1.0)
    for turn, stages in enumerate(options.face_stages):
        cycle = min(every * count, options.window)
        stream = replace(face, every=cycle, first=every * turn % cycle)
        yield f"{FACE}{turn + 1}" if turn else FACE, _Reader(stream, PatchNet(backbone, stages, pretrained), 1 / count)
    if options.motion_stages:
        stream = replace(face, height=options.motion_size, width=options.motion_size, first=every // 2, paired=True)
        yield MOTION, _Reader(stream, MotionNet(backbone, options.motion_stages, pretrained), options.motion_vote)


class LrcnVit(Detector):
    name = "lrcn_vit"
    options_type = LrcnVitOptions
    add_ons = ("smoothing",)
    options: LrcnVitOptions

    def __init__(self, options: LrcnVitOptions, pretrained: bool) -> None:
        readers = dict(_readers(options, pretrained))
        super().__init__(options, {name: reader.stream for name, reader in readers.items()}, options.window)
        self._backbones = {name: reader.encoder for name, reader in readers.items()}
        self.encoders = nn.ModuleDict(self._backbones)

        self.narrow = nn.ModuleDict()
        step_width = int(self._ear_in_lstm)
        for name, encoder in self._backbones.items():
            width = encoder.width
            self.narrow[name] = (
                nn.Identity() if name == EYES else nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _NARROW))
            )
            step_width += width if name == EYES else _NARROW
        self.lstm = nn.LSTM(step_width * (1 + options.differences), _HIDDEN, 2, batch_first=True, dropout=0.3)
        self.blink_head = nn.Sequential(nn.Linear(_HIDDEN + 1, _BLINK), nn.ReLU())
        last = nn.Linear(128, 2)
        self.classifier = nn.Sequential(nn.Linear(2 * _BLINK, 128), nn.ReLU(), nn.Dropout(0.5), last)

        self.votes, self.smoothing = nn.ModuleDict(), nn.ModuleDict()
        if options.frame_votes and readers:
            for name, encoder in self._backbones.items():
                own = isinstance(encoder, PatchNet)
                self.votes[name] = OwnVote() if own else nn.Sequential(nn.Dropout(0.2), nn.Linear(encoder.width, 1))
                if options.smoothing_probes and name.startswith(FACE):
                    self.smoothing[name] = SmoothingProbe(encoder.width)
            self.vote_weights = nn.Parameter(torch.tensor([reader.vote for reader in readers.values()]))
            for parameter in last.parameters():
                nn.init.zeros_(parameter)

    @property
    def _ear_in_lstm(self) -> bool:
        return self.options.differences or not self.streams

    def embed(self, stream: str, images: Tensor) -> Tensor:
        return self.encoders[stream](images)

    def cam_layer(self, stream: str) -> nn.Module:
        return self._backbones[stream].cam_layer

    def classify(self, features: Batch) -> Output:
        if not self.votes:
            if set(self.streams) - set(features):
                raise DataError("A phase that leaves streams out trains frame votes, so set model.frame_votes to true.")
            return {"logits": self._recurrent_logits(features)}
        frame_logits = {s: vote(features[s]).squeeze(-1) for s, vote in self.votes.items() if s in features}
        weights = dict(zip(self.votes, self.vote_weights, strict=True))
        vote = torch.stack([weights[s] * frames.mean(1) for s, frames in frame_logits.items()]).sum(0)
        logits = torch.stack([-vote, vote], -1) / 2
        if len(frame_logits) == len(self.streams):
            logits = logits + self._recurrent_logits(features)
        output: Output = {"logits": logits, "frame_logits": frame_logits}
        if probed := [probe(features[s]) for s, probe in self.smoothing.items() if s in features]:
            output["smoothed_logits"] = torch.cat(probed, 1)
            if not self.training:  # or the rest of the model would learn to undo it
                score = discounted(fake_logit(output), smoothed_probability(output["smoothed_logits"]))
                output["logits"] = torch.stack([-score, score], -1) / 2
        return output

    def _recurrent_logits(self, features: Batch) -> Tensor:
        ear = features["ear"].unsqueeze(-1) * self.options.use_ear  # (B, T, 1)
        steps = torch.arange(ear.shape[1], device=ear.device)
        # A stream that is read less often holds its value in between.
        parts = [self.narrow[s](features[s])[:, steps * features[s].shape[1] // len(steps)] for s in self.streams]
        if self._ear_in_lstm:
            parts.append(10 * (ear - ear.mean(1, keepdim=True)))
        sequence = torch.cat(parts, -1)
        if self.options.shuffle_frames:
            order = torch.randperm(len(steps), generator=None if self.training else torch.Generator().manual_seed(0))
            sequence, ear = sequence[:, order], ear[:, order]
        if self.options.differences:
            sequence = torch.cat([sequence, sequence.diff(dim=1, prepend=sequence[:, :1]).abs()], -1)
        # cuDNN has no backward pass for an LSTM in eval mode, which PGD and Grad-CAM need.
        with torch.backends.cudnn.flags(enabled=self.lstm.training or not sequence.requires_grad):
            states, _ = self.lstm(sequence)
        blink = self.blink_head(torch.cat([states, ear], -1))  # (B, T, 128)
        return self.classifier(torch.cat([blink.mean(1), blink.amax(1)], -1))

    def forward(self, batch: Batch) -> Output:
        eyes = self._backbones.get(EYES)
        block = eyes.last_block if isinstance(eyes, Backbone) and EYES in batch else None
        if block is None or not self.training:
            return super().forward(batch)
        # timm's fused attention keeps no map, so the class token's row is rebuilt from the queries and keys.
        caught: list[Tensor] = []
        with block.get_submodule("attn.qkv").register_forward_hook(lambda _, __, qkv: caught.append(qkv)):
            output = super().forward(batch)
        heads = block.get_submodule("attn").num_heads
        query, key, _ = caught[0].unflatten(-1, (3, heads, -1)).unbind(2)  # (B * T, tokens, heads, d)
        scores = torch.einsum("nhd,nthd->nht", query[:, 0], key) / key.shape[-1] ** 0.5
        output["attention"] = scores.float().softmax(-1).unflatten(0, batch[EYES].shape[:2])
        return output
