"""Puts the judgements of a video's faces into a report, with warnings in plain words."""

from collections.abc import Callable

from blinktrace import blinks, series
from blinktrace.checkpoint import Checkpoint
from blinktrace.errors import NoFaceError
from blinktrace.history import EXHIBITS, History
from blinktrace.judgement import Judgement, deciding, too_little
from blinktrace.report import Caveat, Face, Finding, Overlay, Report, VideoInfo
from blinktrace.scoring import Window

_MAX_FACES = 12
_MAX_GAP_WARNINGS = 3
_MIN_BLINK_FPS = 8
_SUMMARIES = {
    "FAKE": "Signs of manipulation were found. This is evidence, not proof.",
    "REAL": "No manipulation was found. That does not prove the video genuine: some kinds of fake are missed.",
    "INCONCLUSIVE": "This video cannot be called real or fake. The warnings say why.",
}

Explain = Callable[[Window, bool], list[Overlay]]


def build_report(
    judgements: list[Judgement],
    history: History,
    video: VideoInfo,
    damaged: bool,
    checkpoint: Checkpoint,
    explain: Explain,
) -> Report:
    faces: list[Face] = []
    if judgements:
        decider = deciding(judgements)
        listed = _listed(judgements, decider)
        steps = sum(judgement.track.steps for judgement in listed)
        faces = [
            _face(number, j, checkpoint, j.track.steps / steps, EXHIBITS if j is decider else 1, explain)
            for number, j in enumerate(listed, 1)
        ]
        face = next(face for face, judgement in zip(faces, listed, strict=True) if judgement is decider)
        finding = {name: getattr(face, name) for name in Finding.model_fields}
        finding["warnings"] = face.warnings + _several_faces(face, judgements) + _gaps(history.faceless)
    elif history.dark_steps > history.steps / 2:
        finding = dict.fromkeys(("fake_probability", "confidence", "blink_rate"))
        finding |= {"verdict": "INCONCLUSIVE", "warnings": [too_little("too_dark")]}
        finding |= {"blinks": [], "sequences": [], "overlays": []}
    else:
        raise NoFaceError("No face was found in the video. Use one that shows a face clearly, from the front.")
    finding["warnings"] += _file_warnings(history, video, damaged)
    return Report(
        **finding,
        summary=_SUMMARIES[finding["verdict"]],
        deciding_face=face.id if faces else None,
        faces=faces,
        video=video,
        model=checkpoint.info,
    )


def _listed(judgements: list[Judgement], decider: Judgement) -> list[Judgement]:
    """Glimpses are left out, and in a crowd so are the least prominent faces that are not fake."""
    worth = [j for j in judgements if j is decider or not j.is_glimpse]
    ranked = sorted(worth, key=lambda j: (j is decider, j.verdict == "FAKE", j.track.prominence), reverse=True)
    kept = {id(judgement) for judgement in ranked[:_MAX_FACES]}
    return [judgement for judgement in worth if id(judgement) in kept]


def _face(number: int, judged: Judgement, checkpoint: Checkpoint, share: float, shown: int, explain: Explain) -> Face:
    track, probability = judged.track, judged.probability
    towards_fake = judged.verdict != "REAL" and (probability or 0) >= 0.5
    exhibits = sorted(track.exhibits[towards_fake][:shown], key=lambda window: window.score.start_s)
    rate = blinks.blink_rate(len(judged.blinks), blinks.visible_s(*track.ears.rows.T))
    confidence = None
    if probability is not None and judged.verdict != "INCONCLUSIVE":
        confidence = round(probability if judged.verdict == "FAKE" else 1 - probability, 4)
    return Face(
        id=number,
        verdict=judged.verdict,
        fake_probability=None if probability is None else round(probability, 4),
        confidence=confidence,
        blink_rate=None if rate is None else round(rate, 1),
        blinks=judged.blinks,
        sequences=series.sequences(track.scores, checkpoint.calibration, share),
        overlays=[overlay for window in exhibits for overlay in explain(window, towards_fake)],
        warnings=judged.warnings,
        thumbnail=track.thumbnail,
        visible=series.visible(track.boxes),
        boxes=series.boxes(track.boxes, share),
        eye_openness=series.eye_openness(track.ears.rows, share),
    )


def _several_faces(face: Face, judgements: list[Judgement]) -> list[Caveat]:
    seen = [j for j in judgements if not j.is_glimpse]
    if len(seen) < 2:
        return []
    middle = face.boxes[len(face.boxes) // 2]
    side = ("on the left", "in the middle", "on the right")[
        (middle.x + middle.width / 2 > 0.42) + (middle.x + middle.width / 2 > 0.58)
    ]
    message = f"{len(seen)} faces were seen. The verdict is that of face {face.id}, {side} at {middle.time_s:.1f} s."
    if unjudged := sum(not judgement.judged for judgement in seen):
        message += f" Of the {len(seen)}, {unjudged} could not be judged."
    return [Caveat(code="several_faces", message=message)]


def _gaps(faceless: list[tuple[float, float]]) -> list[Caveat]:
    gaps = [(start_s, end_s) for start_s, end_s in faceless if end_s - start_s >= 0.5]
    messages = [f"No face from {start_s:.1f} s to {end_s:.1f} s." for start_s, end_s in gaps]
    if len(gaps) > _MAX_GAP_WARNINGS:
        messages = [f"No face in {len(gaps)} stretches, {sum(end - start for start, end in gaps):.1f} s in all."]
    return [Caveat(code="face_missing", message=message) for message in messages]


def _file_warnings(history: History, video: VideoInfo, damaged: bool) -> list[Caveat]:
    warnings = []
    if damaged:
        message = f"The file is damaged or cut short. The {video.duration_s:.1f} s that could be read were analysed."
        warnings.append(Caveat(code="damaged_video", message=message))
    if len(history.frame_sizes) > 1:
        sizes = " to ".join(f"{width}x{height}" for width, height in list(history.frame_sizes)[:2])
        warnings.append(Caveat(code="resolution_changed", message=f"The picture changes size, from {sizes}."))
    if history.steps < _MIN_BLINK_FPS * (video.duration_s - 0.2):
        message = f"The video has under {_MIN_BLINK_FPS} frames a second on average, so blinks may be missed."
        warnings.append(Caveat(code="low_frame_rate", message=message))
    return warnings
