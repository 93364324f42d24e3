import { memo, useId } from "react";
import { ComposedChart, Line, ReferenceLine, usePlotArea, XAxis, YAxis } from "recharts";

import type { Blink, Face, Sequence } from "../api/types";
import { clock, share } from "../format";
import { roundTicks, sideBySide } from "./series";

// Without margins both charts, and the playhead over them, share one time axis.
const CHART = {
  responsive: true,
  accessibilityLayer: false,
  margin: { top: 0, right: 0, bottom: 0, left: 0 },
  className: "size-full",
};

interface Props {
  face: Face;
  durationS: number;
}

function Bars({ sequences, durationS }: { sequences: Sequence[]; durationS: number }) {
  const stripes = useId();
  const { width = 0, height = 0 } = usePlotArea() ?? {};
  return (
    <g>
      <pattern id={stripes} width={14} height={14} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <rect width={14} height={14} className="fill-fake" />
        <rect width={4} height={14} className="fill-white/30" />
      </pattern>
      {sideBySide(sequences).map(({ start_s, end_s, fake_probability }) => {
        const barWidth = ((end_s - start_s) / durationS) * width;
        const barHeight = Math.max(4, fake_probability * height);
        return (
          <rect
            key={start_s}
            data-testid={fake_probability > 0.5 ? "bar-over" : "bar-under"}
            x={(start_s / durationS) * width}
            y={height - barHeight}
            width={barWidth > 10 ? barWidth - 2 : Math.max(1, barWidth)}
            height={barHeight}
            rx={barWidth > 10 ? 3 : 0}
            fill={fake_probability > 0.5 ? `url(#${stripes})` : "var(--color-calm)"}
          />
        );
      })}
    </g>
  );
}

function BlinkMarks({ blinks, durationS }: { blinks: Blink[]; durationS: number }) {
  const { width = 0, height = 0 } = usePlotArea() ?? {};
  const size = height * (blinks.length > 60 ? 0.08 : 0.2);
  return blinks.map(({ start_s, end_s }) => (
    <path
      key={start_s}
      data-testid="blink-mark"
      d={`M${((start_s + end_s) / 2 / durationS) * width} ${1.3 * size}l${0.7 * size} ${-1.2 * size}h${-1.4 * size}z`}
      className="fill-ink"
    />
  ));
}

export const ProbabilityChart = memo(function ProbabilityChart({ face, durationS }: Props) {
  return (
    <ComposedChart {...CHART} data={face.sequences}>
      <XAxis hide type="number" dataKey="start_s" domain={[0, durationS]} allowDataOverflow />
      <YAxis hide type="number" dataKey="fake_probability" domain={[0, 1]} allowDataOverflow />
      <Bars sequences={face.sequences} durationS={durationS} />
      <ReferenceLine y={0.5} stroke="var(--color-ink)" strokeWidth={1.5} strokeDasharray="6 5" />
    </ComposedChart>
  );
});

export const EyeChart = memo(function EyeChart({ face, durationS }: Props) {
  const widest = face.eye_openness.reduce((most, { ear }) => Math.max(most, ear ?? 0), 0.1);
  return (
    <ComposedChart {...CHART} data={face.eye_openness}>
      <XAxis hide type="number" dataKey="time_s" domain={[0, durationS]} allowDataOverflow />
      <YAxis hide type="number" domain={[0, 1.25 * widest]} allowDataOverflow />
      <Line
        dataKey="ear"
        stroke="var(--color-accent)"
        strokeWidth={durationS > 60 ? 1 : 3}
        strokeLinejoin="round"
        dot={false}
        activeDot={false}
        isAnimationActive={false}
      />
      <BlinkMarks blinks={face.blinks} durationS={durationS} />
    </ComposedChart>
  );
});

export function TimeAxis({ durationS }: { durationS: number }) {
  return (
    <div aria-hidden className="relative h-6 font-medium whitespace-nowrap text-quiet">
      {roundTicks(durationS).map((tickS) => (
        <span
          key={tickS}
          className="absolute -translate-x-1/2 even:@max-2xl:hidden"
          style={{ left: share(tickS / durationS) }}
        >
          {clock(tickS)}
        </span>
      ))}
    </div>
  );
}
