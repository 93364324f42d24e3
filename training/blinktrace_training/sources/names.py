"""Reads who is in a video from its file name."""

import re
from collections.abc import Collection

from blinktrace_training.sources.listing import Cast

# A name may be wrapped as `Deepfakes__033_097`, which is how files of several methods share a folder.
_FACEFORENSICS = re.compile(r"(?:[A-Za-z]\w*?__)?(\d{3})(?:_(\d{3}))?(?:__\w+)?")  # target_donor
_ACTORS = re.compile(r"(?:[A-Za-z]\w*?__)?(\d{2})(?:_(\d{2}))?__([a-z_]+?)(?:__\w+)?")  # target_donor__scene__code
_CELEB_DF = re.compile(r"(id\d+)(?:_(id\d+))?_(\d{4})")  # target_donor_clip
_SEPARATOR = re.compile(r"[_\-. ]")


def published_cast(stem: str) -> Cast | None:
    """The cast of a file that is named as FaceForensics++, DeepFakeDetection or Celeb-DF name theirs."""
    for family, pattern in (("ffpp", _FACEFORENSICS), ("dfd", _ACTORS), ("celebdf", _CELEB_DF)):
        if match := pattern.fullmatch(stem):
            target, donor, *clip = match.groups()
            people = tuple(f"{family}:{person}" for person in (target, donor) if person)
            return Cast(people, "_".join([people[0], *clip]))
    return None


def cast_of(stem: str, dataset: str, real_stems: Collection[str] = ()) -> Cast:
    """Failing a published naming, a fake shows the reals that its name includes: `ann_bo` shows `ann` and `bo`."""
    if cast := published_cast(stem):
        return cast
    breaks = [match.start() for match in _SEPARATOR.finditer(stem)]
    parts = [stem[start + 1 : end] for start in (-1, *breaks) for end in (len(stem), *reversed(breaks)) if end > start]
    people = tuple(f"{dataset}:{name}" for name in [part for part in parts if part in real_stems] or [stem])
    return Cast(people, people[0])
