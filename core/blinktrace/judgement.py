"""Each face's verdict, and which face decides the video's."""

from dataclasses import dataclass

from blinktrace import blinks, decision, quality
from blinktrace.crops import STEPS_PER_S
from blinktrace.decision import Calibration
from blinktrace.history import FaceTrack
from blinktrace.report import Blink, Caveat, Verdict, WarningCode

_REASONS: dict[WarningCode, str] = {
    "face_too_small": f"The face is too small{{}}: its eyes are under {quality.MIN_EYE_DISTANCE_PX} pixels apart. "
    "Film closer, or use a copy of higher resolution.",
    "too_dark": "The picture is too dark{}. Film with more light on the face.",
    "too_blurred": "The face is too blurred{}. Check the focus, or use a less compressed copy.",
    "no_colour": "The face has too little colour{}, as in black and white. Use a copy in its natural colours.",
    "too_brief": f"The face is seen too briefly{{}}: under {quality.MIN_SECONDS:g} s. Use a few seconds or more.",
    "no_motion": "The face never blinks or changes expression, as in a photograph or a frozen frame, "
    "so there is too little{}. Use a video in which the person speaks or moves.",
}


@dataclass(frozen=True)
class Judgement:
    track: FaceTrack
    verdict: Verdict
    probability: float | None
    judged: bool  # false when there was too little to go on
    blinks: list[Blink]
    warnings: list[Caveat]

    @property
    def is_glimpse(self) -> bool:
        return not self.judged and self.track.steps < quality.MIN_SECONDS * STEPS_PER_S


def too_little(code: WarningCode) -> Caveat:
    return Caveat(code=code, message=_REASONS[code].format(" to judge"))


def judge(tracks: list[FaceTrack], calibration: Calibration) -> list[Judgement]:
    found = [blinks.detect_blinks(*track.ears.rows.T) for track in tracks]
    obstacles = [_obstacle(track, seen) for track, seen in zip(tracks, found, strict=True)]
    faces = max(obstacles.count(None), 1)
    return [_judge(*face, faces, calibration) for face in zip(tracks, found, obstacles, strict=True)]


def deciding(judgements: list[Judgement]) -> Judgement:
    """Any fake face decides. Otherwise a bystander cannot clear a main face that could not be judged."""
    main = max(judgements, key=lambda judgement: judgement.track.prominence)
    suspect = max((j for j in judgements if j.judged), key=lambda j: j.probability or 0, default=main)
    return suspect if main.judged or suspect.verdict == "FAKE" else main


def _obstacle(track: FaceTrack, found: list[Blink]) -> WarningCode | None:
    if decision.scored_s(track.scores) < quality.MIN_SECONDS - 0.05:
        return track.flaws.most_common(1)[0][0] if track.flaws else "too_brief"
    return None if track.expression and track.expression.is_alive(blinked=bool(found)) else "no_motion"


def _judge(
    track: FaceTrack, found: list[Blink], obstacle: WarningCode | None, faces: int, calibration: Calibration
) -> Judgement:
    pooled = decision.pool(track.scores, calibration.real_spread) if track.scores else None
    probability = calibration.probability_among(pooled.logit, faces) if pooled else None
    if obstacle or pooled is None or probability is None:
        found = [] if obstacle == "no_motion" else found
        return Judgement(track, "INCONCLUSIVE", probability, False, found, [too_little(obstacle or "too_brief")])

    verdict = calibration.verdict(probability)
    warnings = [
        Caveat(code=code, message=_REASONS[code].format(f" for {steps / track.steps:.0%} of its time, left unscored"))
        for code, steps in track.flaws.items()
        if steps > track.steps / 10
    ]
    if verdict == "INCONCLUSIVE":
        message = (
            f"The fake probability, {probability:.0%}, lies between the thresholds for REAL "
            f"({calibration.real_below:.0%}) and FAKE ({calibration.fake_above:.0%}). "
            "A closer or less compressed recording may settle it, with the person talking and no beauty filter."
        )
        warnings.append(Caveat(code="uncertain", message=message))
    overall = calibration.verdict(calibration.probability(decision.mean_logit(track.scores)))
    if verdict == "FAKE" and overall != "FAKE" and pooled.stretch:
        message = "Only part of the video looks manipulated, most clearly from {:.1f} s to {:.1f} s."
        warnings.append(Caveat(code="partly_fake", message=message.format(*pooled.stretch)))
    return Judgement(track, verdict, probability, True, found, warnings)
