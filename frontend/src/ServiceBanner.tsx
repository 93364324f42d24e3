import { LoaderCircle, Unplug } from "lucide-react";

import { HOW_TO_START } from "./api/failures";
import type { Service } from "./api/useService";

export function ServiceBanner({ service }: { service: Service }) {
  const line = "mx-auto flex max-w-[84rem] gap-3 px-4 py-2.5 text-lg sm:px-6";
  return (
    <div role="status" className="bg-unsure-soft">
      {service.state === "loading" && (
        <div className={line}>
          <LoaderCircle aria-hidden className="mt-0.5 size-6 shrink-0 motion-safe:animate-spin" />
          <p>
            <b>Waiting for the analyser to load its model.</b> This page connects by itself; choose a video meanwhile.
          </p>
        </div>
      )}
      {service.state === "down" && (
        <div className={line}>
          <Unplug aria-hidden className="mt-0.5 size-6 shrink-0" />
          <p>
            <b>The analyser is not answering.</b> {HOW_TO_START}
          </p>
        </div>
      )}
    </div>
  );
}
