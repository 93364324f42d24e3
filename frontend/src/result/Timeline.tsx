import type { KeyboardEvent } from "react";

import type { Face } from "../api/types";
import { clock, percent } from "../format";
import { EyeChart, ProbabilityChart, TimeAxis } from "./Charts";
import { sideBySide } from "./series";

const ARROWS: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

interface Props {
  face: Face;
  durationS: number;
  timeS: number;
  onSeek: (timeS: number) => void;
}

function Track({ title, note, className }: { title: string; note: string; className: string }) {
  return (
    <div className={`flex flex-wrap items-baseline gap-x-3 @4xl:flex-col @4xl:justify-center ${className}`}>
      <h2 className="heading">{title}</h2>
      <p className="text-quiet tabular-nums @4xl:text-lg/tight">{note}</p>
    </div>
  );
}

function Levels({ labels, className }: { labels: string[]; className: string }) {
  return (
    <div
      aria-hidden
      className={`col-start-2 flex flex-col justify-between pr-2 text-right text-sm/none font-medium text-quiet ${className}`}
    >
      {labels.map((label) => (
        <span key={label}>{label}</span>
      ))}
    </div>
  );
}

export function Timeline({ face, durationS, timeS, onSeek }: Props) {
  const now = sideBySide(face.sequences).find(({ start_s, end_s }) => start_s <= timeS && timeS <= end_s);
  const reading = `${now ? percent(now.fake_probability) : "Not scored"} at ${clock(timeS)}`;
  const count = `${face.blinks.length} ${face.blinks.length === 1 ? "blink" : "blinks"}`;
  const rate = face.blink_rate === null ? "" : `, ${Math.round(face.blink_rate)} a minute`;

  // The input's own step is fine enough for a click, and so too fine for a key.
  function step(event: KeyboardEvent) {
    const direction = ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    onSeek(Math.min(durationS, Math.max(0, timeS + direction * Math.max(0.1, durationS / 100))));
  }

  // Wide, each title stands left of its chart; narrow, above it.
  const title = "pointer-events-none z-10 col-span-3 col-start-1 bg-white @4xl:col-span-1";
  return (
    <div className="-mb-2 grid grid-cols-[0_3rem_minmax(0,1fr)] gap-y-1 pr-2 @4xl:grid-cols-[13.5rem_3rem_minmax(0,1fr)]">
      <Track title="Fake probability" note={reading} className={`${title} row-start-1 @4xl:row-start-2`} />
      <Levels labels={["100%", "50%", "0%"]} className="row-start-2" />
      <div className="col-start-3 row-start-2 h-26 rounded-md bg-paper">
        <ProbabilityChart face={face} durationS={durationS} />
      </div>
      <Track
        title="Eye openness"
        note={`▼ ${count}${rate}`}
        className={`${title} row-start-3 @max-4xl:pt-1 @4xl:row-start-4`}
      />
      <Levels labels={["open", "shut"]} className="row-start-4 py-3" />
      <div className="col-start-3 row-start-4 h-18 rounded-md bg-paper">
        <EyeChart face={face} durationS={durationS} />
      </div>
      <div className="col-start-3 row-start-5">
        <TimeAxis durationS={durationS} />
      </div>
      <div className="relative col-start-3 row-span-3 row-start-2">
        <input
          type="range"
          aria-label="Timeline"
          aria-valuetext={reading}
          title="Click to go to that moment"
          max={durationS}
          step={0.001}
          value={timeS}
          onChange={({ target }) => onSeek(target.valueAsNumber)}
          onKeyDown={step}
          className="playhead absolute size-full cursor-pointer touch-pan-y rounded-md"
        />
      </div>
    </div>
  );
}
