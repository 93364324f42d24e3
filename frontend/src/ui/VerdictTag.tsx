import type { Verdict } from "../api/types";
import { VERDICTS } from "./verdicts";

export function VerdictTag({ verdict }: { verdict: Verdict }) {
  return (
    <span className={`rounded-md px-1.5 py-0.5 text-sm font-extrabold tracking-wide ${VERDICTS[verdict].fill}`}>
      {verdict}
    </span>
  );
}
