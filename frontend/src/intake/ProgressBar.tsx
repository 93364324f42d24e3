import type { Progress } from "../api/client";
import { clock, share } from "../format";

function describe(progress: Progress): { label: string; detail: string; fraction: number | null } {
  switch (progress.stage) {
    case "uploading":
      return { label: "Sending the video", detail: `${Math.round(progress.fraction * 100)}%`, ...progress };
    case "queued":
      return { label: "Waiting its turn", detail: "It starts as soon as the analyser is free.", fraction: null };
    case "explaining":
      return { label: "Drawing the heat maps", detail: "The whole video has been read.", fraction: 1 };
    case "analysing": {
      const { done_s, total_s } = progress;
      return {
        label: "Analysing",
        detail: `${clock(done_s)}${total_s ? ` of ${clock(total_s)}` : ""} read`,
        fraction: total_s ? Math.min(1, done_s / total_s) : null,
      };
    }
  }
}

export function ProgressBar({ progress }: { progress: Progress }) {
  const { label, detail, fraction } = describe(progress);
  return (
    <div className="grid gap-2">
      <p role="status" className="text-2xl font-bold tracking-tight">
        {label}…
      </p>
      <div
        role="progressbar"
        aria-label={label}
        aria-valuenow={fraction === null ? undefined : Math.round(fraction * 100)}
        className="h-4 overflow-hidden rounded-full bg-accent-soft"
      >
        <div
          key={progress.stage}
          className={`h-full rounded-full ${fraction === null ? "bg-accent/40 motion-safe:animate-pulse" : "bg-accent transition-[width]"}`}
          style={{ width: share(fraction ?? 1) }}
        />
      </div>
      <p className="text-lg text-quiet tabular-nums">{detail}</p>
    </div>
  );
}
