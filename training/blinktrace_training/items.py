"""One labelled video or still, as every data source describes it."""

from dataclasses import dataclass
from typing import Literal

Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = ("train", "val", "test")
LABEL_NAMES = ("real", "fake")
STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp")


@dataclass(frozen=True)
class Item:
    path: str  # absolute
    label: int  # 1 is fake
    split: Split
    group: str  # the same people; a group lies in one split
    dataset: str
    method: str
    scene: str  # the same footage, real and manipulated
    compression: str = ""

    @property
    def is_still(self) -> bool:
        return self.path.lower().endswith(STILL_SUFFIXES)
