"""LRCN-ViT: a long-term recurrent network (Donahue et al., 2015) over eye crops, a ViT backbone and blink dynamics."""

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from blinktrace.crops import Stream
from blinktrace.models.backbone import Backbone
from blinktrace.models.base import Batch, Detector, Options, Output

EYES, FACE = "frames", "face"
_HIDDEN, _BLINK = 256, 128


class LrcnVitOptions(Options):
    """The defaults are the research plan's model."""

    window: PositiveInt = 16
    eye_backbone: str | None = "vit_small_patch16_224.augreg_in21k_ft_in1k"
    eye_blocks: PositiveInt | None = None
    eye_size: tuple[PositiveInt, PositiveInt] = (224, 224)
    eye_every: PositiveInt = 1
    face_backbone: str | None = None
    face_size: PositiveInt = 160
    face_every: PositiveInt = 4
    use_ear: bool = True
    # Each frame also votes alone, and the recurrent path corrects the vote. Encoders can then learn from stills.
    frame_votes: bool = False
    # The LSTM also reads how much each feature, and the EAR, changed since the step before.
    differences: bool = False
    shuffle_frames: bool = False


class LrcnVit(Detector):
    name = "lrcn_vit"
    options_type = LrcnVitOptions
    options: LrcnVitOptions

    def __init__(self, options: LrcnVitOptions, pretrained: bool) -> None:
        streams, encoders = {}, {}
        if options.eye_backbone:
            streams[EYES] = Stream("eyes", *options.eye_size, every=min(options.eye_every, options.window))
            encoders[EYES] = Backbone(options.eye_backbone, options.eye_size, pretrained, options.eye_blocks)
        if options.face_backbone:
            size = (options.face_size, options.face_size)
            streams[FACE] = Stream("face", *size, every=min(options.face_every, options.window))
            encoders[FACE] = Backbone(options.face_backbone, size, pretrained)
        super().__init__(options, streams, options.window)
        self.encoders = nn.ModuleDict(encoders)
        self._backbones = encoders

        widths = {stream: encoder.width for stream, encoder in encoders.items()}
        self.narrow = nn.ModuleDict({stream: nn.Identity() for stream in widths})
        if FACE in widths:
            self.narrow[FACE] = nn.Sequential(nn.LayerNorm(widths[FACE]), nn.Linear(widths[FACE], 64))
        step_width = widths.get(EYES, 0) + 64 * (FACE in widths) + self._ear_in_lstm
        self.lstm = nn.LSTM(step_width * (1 + options.differences), _HIDDEN, 2, batch_first=True, dropout=0.3)
        self.blink_head = nn.Sequential(nn.Linear(_HIDDEN + 1, _BLINK), nn.ReLU())
        last = nn.Linear(128, 2)
        self.classifier = nn.Sequential(nn.Linear(2 * _BLINK, 128), nn.ReLU(), nn.Dropout(0.5), last)

        self.votes = nn.ModuleDict()
        if options.frame_votes and widths:
            self.votes.update({s: nn.Sequential(nn.Dropout(0.2), nn.Linear(w, 1)) for s, w in widths.items()})
            self.vote_weights = nn.Parameter(torch.tensor([1.0 if s == list(widths)[-1] else 0.3 for s in widths]))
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
        logits = self.classifier(torch.cat([blink.mean(1), blink.amax(1)], -1))
        if not self.votes:
            return {"logits": logits}
        frame_logits = {stream: vote(features[stream]).squeeze(-1) for stream, vote in self.votes.items()}
        vote = torch.stack([frames.mean(1) for frames in frame_logits.values()], -1) @ self.vote_weights
        return {"logits": logits + torch.stack([-vote, vote], -1) / 2, "frame_logits": frame_logits}

    def forward(self, batch: Batch) -> Output:
        block = self._backbones[EYES].last_block if EYES in self.streams else None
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
