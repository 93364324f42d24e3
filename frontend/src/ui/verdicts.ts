import { CircleCheck, CircleQuestionMark, OctagonAlert, type LucideIcon } from "lucide-react";

import type { Verdict } from "../api/types";

/** Each verdict has a shape as well as a colour. */
export const VERDICTS: Record<Verdict, { icon: LucideIcon; fill: string; border: string }> = {
  REAL: { icon: CircleCheck, fill: "bg-real text-white", border: "border-real" },
  FAKE: { icon: OctagonAlert, fill: "bg-fake text-white", border: "border-fake" },
  INCONCLUSIVE: { icon: CircleQuestionMark, fill: "bg-unsure text-ink", border: "border-unsure" },
};
