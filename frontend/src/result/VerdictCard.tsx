import type { Report } from "../api/types";
import { percent } from "../format";
import { VERDICTS } from "../ui/verdicts";
import { ProbabilityScale } from "./ProbabilityScale";
import { Warnings } from "./Warnings";

export function VerdictCard({ report }: { report: Report }) {
  const { icon: Icon, fill } = VERDICTS[report.verdict];
  const size = report.verdict === "INCONCLUSIVE" ? "text-[min(4.25rem,9cqw)]" : "text-[min(5.5rem,14cqw)]";
  return (
    <section
      aria-label="Verdict"
      className="@container flex flex-col overflow-hidden rounded-2xl border border-line bg-white"
    >
      <div className={`flex min-h-[min(7.5rem,24cqw)] items-center justify-between gap-4 px-4 sm:px-6 ${fill}`}>
        <p
          data-testid="verdict"
          className={`flex items-center gap-[0.2em] leading-none font-black tracking-tight ${size}`}
        >
          <Icon aria-hidden className="size-[0.85em] shrink-0" strokeWidth={2.5} />
          {report.verdict}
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
      <div className="flex grow flex-col justify-between gap-3 p-4 sm:px-6">
        <p className="text-xl/snug font-medium @xl:text-2xl/snug">{report.summary}</p>
        <Warnings warnings={report.warnings} />
        {report.fake_probability !== null && (
          <ProbabilityScale probability={report.fake_probability} model={report.model} />
        )}
      </div>
    </section>
  );
}
