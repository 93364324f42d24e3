import { TriangleAlert } from "lucide-react";

import type { Caveat } from "../api/types";

export function Warnings({ warnings }: { warnings: Caveat[] }) {
  return (
    warnings.length > 0 && (
      <ul aria-label="Warnings" className="grid gap-1 rounded-xl bg-unsure-soft px-3 py-2 text-lg/snug">
        {warnings.map(({ message }, index) => (
          <li key={index} className="flex gap-2">
            <TriangleAlert aria-hidden className="mt-0.5 size-5 shrink-0" />
            {message}
          </li>
        ))}
      </ul>
    )
  );
}
