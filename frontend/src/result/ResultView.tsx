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
  const face = report.faces.find(({ id }) => id === faceId);
  const ownWarnings = (face?.warnings ?? []).filter(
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

  const footage = (
    <div className="flex flex-col gap-2">
      <Player
        video={video}
        url={result.video.url}
        className={`min-h-60 grow ${report.faces.length > 1 ? "" : "sm:min-h-80"}`}
      >
        {face && <FaceBoxes faces={report.faces} selected={face} timeS={timeS} />}
      </Player>
      {face && report.faces.length > 1 && <FacePicker faces={report.faces} selected={face} onSelect={select} />}
    </div>
  );

  return (
    <article
      aria-label={result.video.file.name}
      className={`grid grid-cols-1 gap-4 ${column ? "md:row-span-7 md:grid-rows-subgrid" : "lg:grid-cols-[minmax(0,7fr)_minmax(0,5fr)]"}`}
    >
      {!column && <h1 className="sr-only">{result.video.file.name}</h1>}
      <VerdictCard report={report} compact={column} />
      {/* In a comparison the timelines come first, so that they share the screen with the verdicts. */}
      {!column && footage}
      <section aria-label="Over time" className="card @container col-span-full grid grid-cols-1 content-start gap-4">
        {face ? (
          <Timeline face={face} durationS={Math.max(0.1, report.video.duration_s)} timeS={timeS} onSeek={seek} />
        ) : (
          <p className="text-lg text-quiet">No face could be followed, so there is no timeline.</p>
        )}
        <Warnings warnings={ownWarnings} />
      </section>
      {column && footage}
      <HeatMaps overlays={face?.overlays ?? []} onShow={show} />
      <div className={column ? "contents" : "col-span-full grid grid-cols-1 gap-4 lg:grid-cols-[5fr_7fr]"}>
        <BlinkRate rate={face?.blink_rate ?? null} />
        <KnownMisses misses={report.model.known_misses} />
      </div>
      <Record result={result} />
    </article>
  );
}
