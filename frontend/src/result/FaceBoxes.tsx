import type { Box, Face } from "../api/types";
import { share } from "../format";
import { VERDICTS } from "../ui/verdicts";

// A face is looked for ten times a second, so it may be there this much outside its spans.
const SLACK_S = 0.1;

function boxAt(face: Face, timeS: number): Omit<Box, "time_s"> | null {
  const span = face.visible.find(({ start_s, end_s }) => start_s - SLACK_S <= timeS && timeS <= end_s + SLACK_S);
  if (!span) return null;
  const boxes = face.boxes.filter(({ time_s }) => span.start_s - SLACK_S <= time_s && time_s <= span.end_s + SLACK_S);
  const before = boxes.findLast(({ time_s }) => time_s <= timeS);
  const after = boxes.find(({ time_s }) => time_s > timeS);
  if (!before || !after) return before ?? after ?? null;
  const weight = (timeS - before.time_s) / (after.time_s - before.time_s);
  const mix = (key: keyof Box) => before[key] + weight * (after[key] - before[key]);
  return { x: mix("x"), y: mix("y"), width: mix("width"), height: mix("height") };
}

export function FaceBoxes({ faces, selected, timeS }: { faces: Face[]; selected: Face; timeS: number }) {
  return faces.map((face) => {
    const box = boxAt(face, timeS);
    const { border, fill } = VERDICTS[face.verdict];
    return (
      box && (
        <div
          key={face.id}
          data-testid="face-box"
          className={`absolute rounded-lg ${border} ${face === selected ? "border-4 ring-2 ring-white" : "border-2 border-dashed"}`}
          style={{ left: share(box.x), top: share(box.y), width: share(box.width), height: share(box.height) }}
        >
          {faces.length > 1 && (
            <span
              className={`absolute top-full left-1/2 mt-1.5 -translate-x-1/2 rounded-md px-2 font-bold whitespace-nowrap ${fill}`}
            >
              {face.id} · {face.verdict}
            </span>
          )}
        </div>
      )
    );
  });
}
