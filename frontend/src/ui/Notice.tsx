import { CircleAlert } from "lucide-react";

import type { Failure } from "../failure";

export function Notice({ failure }: { failure: Failure }) {
  return (
    <div role="alert" className="flex gap-3 rounded-xl border border-fake/30 bg-fake-soft px-4 py-3">
      <CircleAlert aria-hidden className="mt-0.5 size-6 shrink-0 text-fake" />
      <div>
        <p className="heading">{failure.title}</p>
        <p className="text-lg/snug wrap-anywhere">{failure.message}</p>
      </div>
    </div>
  );
}
