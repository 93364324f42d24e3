"""One phase's optimiser: which weights learn, how fast, and their moving average."""

import copy
import math
from fnmatch import fnmatchcase
from typing import Any

import torch
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from blinktrace.errors import DataError
from blinktrace.models import Detector
from blinktrace_training.dataset import Examples
from blinktrace_training.hardware import Hardware
from blinktrace_training.losses import Objective
from blinktrace_training.muon import Muon
from blinktrace_training.recipe import Phase

_OPTIMISERS = {"adamw": torch.optim.AdamW, "adam": torch.optim.Adam, "muon": Muon}
_PART = 8  # clips


class Learner:
    def __init__(self, detector: Detector, phase: Phase, steps_per_epoch: int, hardware: Hardware) -> None:
        self._detector, self._phase, self._hardware = detector, phase, hardware
        self._steps_per_epoch, self._steps = steps_per_epoch, steps_per_epoch * phase.epochs
        self._learning = _choose_learning(detector, phase.train)
        for module in detector.modules() if phase.freeze_norm else ():
            if isinstance(module, nn.BatchNorm2d):
                module.eval()
        # What is validated and kept.
        self.result = copy.deepcopy(detector) if phase.average else detector

        groups: dict[float, list[nn.Parameter]] = {}
        for name, parameter in self._learning.items():
            scale = next((s for pattern, s in phase.lr_scale.items() if fnmatchcase(name, pattern)), 1.0)
            groups.setdefault(scale, []).append(parameter)
        self._optimiser = _OPTIMISERS[phase.optimiser](
            [{"params": parameters, "scale": scale} for scale, parameters in groups.items()],
            weight_decay=phase.weight_decay,
            foreach=True,
        )
        self._scaler = torch.amp.GradScaler(enabled=hardware.half_precision)
        self._objective: nn.Module = Objective(detector, phase.loss, phase.attack)
        if hardware.processes > 1:
            self._objective = DistributedDataParallel(self._objective, find_unused_parameters=True)

    def step(self, examples: Examples, step: int) -> dict[str, float]:
        for group in self._optimiser.param_groups:
            group["lr"] = self._phase.lr * group["scale"] * self._rate(step)
        device = self._hardware.device
        self._optimiser.zero_grad()
        terms = self._backward(examples, (step + 1) / self._steps)
        self._scaler.unscale_(self._optimiser)
        nn.utils.clip_grad_norm_(self._learning.values(), self._phase.gradient_norm, foreach=device.type != "mps")
        self._scaler.step(self._optimiser)
        self._scaler.update()
        if self._phase.average:
            share = 1 - min(self._phase.average, step / (step + 9))
            for mean, now in zip(self.result.state_dict().values(), self._detector.state_dict().values(), strict=True):
                mean.lerp_(now, share) if mean.is_floating_point() else mean.copy_(now)
        return terms

    def _backward(self, examples: Examples, progress: float) -> dict[str, float]:
        """With batch norm frozen, clips do not affect each other, so a laptop can take a batch in parts."""
        device, count = self._hardware.device, len(examples.labels)
        totals: dict[str, float] = {}
        for part in examples.parts(_PART if self._phase.freeze_norm and device.type != "cuda" else count):
            with torch.autocast("cuda", torch.float16, enabled=self._hardware.half_precision):
                terms = self._objective(part.to(device), progress)
            share = len(part.labels) / count
            self._scaler.scale(share * terms["loss"]).backward()
            totals = {name: totals.get(name, 0) + share * term.item() for name, term in terms.items()}
        return totals

    def state_dict(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts().items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in self._parts().items():
            part.load_state_dict(state[name])

    def _parts(self) -> dict[str, Any]:
        return {"detector": self._detector, "result": self.result, "optimiser": self._optimiser, "scaler": self._scaler}

    def _rate(self, step: int) -> float:
        phase, done = self._phase, step / self._steps
        decay = {
            "constant": 1.0,
            "cosine": (1 + math.cos(math.pi * done)) / 2,
            "linear": 1 - done,
            "step": 0.1 ** (step // (self._steps_per_epoch * phase.step_epochs)),
        }[phase.schedule]
        return decay * min((step + 1) / (phase.warmup_steps + 1), 1)


def _choose_learning(detector: Detector, patterns: list[str]) -> dict[str, nn.Parameter]:
    """Frees the parameters that match. A module with none free stays in eval mode, so its statistics hold too."""
    for name, parameter in detector.named_parameters():
        parameter.requires_grad_(any(fnmatchcase(name, pattern) for pattern in patterns))
    detector.train()
    for module in detector.modules():
        if (parameters := list(module.parameters())) and not any(p.requires_grad for p in parameters):
            module.eval()
    if not (learning := {name: p for name, p in detector.named_parameters() if p.requires_grad}):
        raise DataError(f"No parameter of {detector.name} matches train: {patterns}.")
    return learning
