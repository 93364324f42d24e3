import type { Report } from "../api/types";
import { percent, share } from "../format";

/** Where the fake probability fell among the model's two thresholds. */
export function ProbabilityScale({ probability, model }: { probability: number; model: Report["model"] }) {
  return (
    <div>
      <div className="relative h-7 text-lg font-bold whitespace-nowrap">
        <p className="absolute" style={{ left: share(probability), translate: share(-probability) }}>
          Fake probability {percent(probability)}
        </p>
      </div>
      <div aria-hidden className="relative my-1.5 flex h-3 gap-0.5">
        <div className="rounded-l-full bg-real" style={{ width: share(model.real_below) }} />
        <div className="grow bg-unsure" />
        <div className="rounded-r-full bg-fake" style={{ width: share(1 - model.fake_above) }} />
        <div
          className="absolute -top-1.5 size-6 rounded-full border-[0.3rem] border-ink bg-white ring-2 ring-white"
          style={{ left: share(probability), translate: "-50%" }}
        />
      </div>
      <p className="flex justify-between font-medium text-quiet">
        <span>Real: under {percent(model.real_below)}</span>
        <span>Fake: over {percent(model.fake_above)}</span>
      </p>
    </div>
  );
}
