import { useState } from "react";

import type { Face } from "../api/types";
import type { Result } from "../session";
import { Player } from "../ui/Player";
import { BlinkRate } from "./BlinkRate";
import { FaceBoxes } from "./FaceBoxes";
import { FacePicker } from "./FacePicker";
import { HeatMaps } from "./HeatMaps";
import { KnownMisses } from "./KnownMisses";
import { Record } from "./Record";
import { Timeline } from "./Timeline";
import { usePlayhead } from "./usePlayhead";
import { VerdictCard } from "./VerdictCard";
import { Warnings } from "./Warnings";

interface Props {
  result: Result;
  /** One half of a comparison, with its rows level with the other's. */
  column?: boolean;
}

export function ResultView({ result, column }: Props) {
  const { report } = result;
  const { video, timeS, seek } = usePlayhead();
  const [faceId, setFaceId] = useState(report.deciding_face);
  const face = report.faces.find(({ id }) => id === faceId) as Face;
  const ownWarnings = face.warnings.filter(
    ({ message }) => !report.warnings.some((shown) => shown.message === message),
  );

  function select(chosen: Face) {
    setFaceId(chosen.id);
    const [first] = chosen.visible;
    if (first && !chosen.visible.some(({ start_s, end_s }) => start_s <= timeS && timeS <= end_s)) seek(first.start_s);
  }

  function show(momentS: number) {
    video.current?.pause();
    seek(momentS);
    video.current?.scrollIntoView({ block: "center" });
  }

  return (
    <article
      aria-label={result.video.file.name}
      className={`grid grid-cols-1 gap-4 ${column ? "md:row-span-7 md:grid-rows-subgrid" : "lg:grid-cols-[minmax(0,7fr)_minmax(0,5fr)]"}`}
    >
      {!column && <h1 className="sr-only">{result.video.file.name}</h1>}
      <VerdictCard report={report} />
      <Player ref={video} url={result.video.url} className={column ? "h-60" : "min-h-60 sm:min-h-80"}>
        <FaceBoxes faces={report.faces} selected={face} timeS={timeS} />
      </Player>
      <section aria-label="Over time" className="card @container col-span-full grid grid-cols-1 content-end gap-2">
        {report.faces.length > 1 && <FacePicker report={report} selected={face} onSelect={select} />}
        <Warnings warnings={ownWarnings} />
        <Timeline face={face} durationS={Math.max(0.1, report.video.duration_s)} timeS={timeS} onSeek={seek} />
      </section>
      <HeatMaps overlays={face.overlays} onShow={show} />
      <BlinkRate rate={face.blink_rate} />
      <KnownMisses misses={report.model.known_misses} />
      <Record result={result} />
    </article>
  );
}
