import type { Report } from "../api/types";
import { percent } from "../format";
import { VERDICTS } from "../ui/verdicts";
import { ProbabilityScale } from "./ProbabilityScale";
import { Warnings } from "./Warnings";

export function VerdictCard({ report, compact }: { report: Report; compact?: boolean }) {
  const { verdict, fake_probability: probability, model } = report;
  // With too little to judge, the scale would point at a verdict that was withheld.
  const scaleExplains =
    probability !== null &&
    (verdict !== "INCONCLUSIVE" || (model.real_below <= probability && probability <= model.fake_above));
  const { icon: Icon, fill } = VERDICTS[verdict];
  const size = verdict === "INCONCLUSIVE" ? "text-[min(4.25rem,9cqw)]" : "text-[min(5.5rem,14cqw)]";
  return (
    <section
      aria-label="Verdict"
      className="@container flex flex-col overflow-hidden rounded-2xl border border-line bg-white"
    >
      <div className={`flex min-h-[min(7rem,24cqw)] items-center justify-between gap-4 px-4 sm:px-6 ${fill}`}>
        <p
          data-testid="verdict"
          className={`flex items-center gap-[0.2em] leading-none font-black tracking-tight ${size}`}
        >
          <Icon aria-hidden className="size-[0.85em] shrink-0" strokeWidth={2.5} />
          {verdict}
        </p>
        {report.confidence !== null && (
          <p className="text-right font-medium @lg:text-xl">
            <b className="block text-[min(3.25rem,9cqw)] leading-none font-extrabold tracking-tight">
              {percent(report.confidence)}
            </b>{" "}
            confidence
          </p>
        )}
      </div>
      <div className="flex grow flex-col justify-evenly gap-2.5 px-4 py-3 sm:px-6">
        <p className={`text-xl/snug font-medium ${report.warnings.length ? "" : "@2xl:text-2xl/snug"}`}>
          {report.summary}
        </p>
        <Warnings warnings={report.warnings} />
        {scaleExplains && !compact && <ProbabilityScale probability={probability} model={model} />}
      </div>
    </section>
  );
}
