import { useRef, useState } from "react";

import { analyse, type Progress } from "../api/client";
import { tooLarge, unreadable } from "../api/failures";
import type { Report } from "../api/types";
import type { Service } from "../api/useService";
import { asFailure, type Failure } from "../failure";

export type Analysis =
  { state: "idle" | "cancelled" } | { state: "running"; progress: Progress } | { state: "failed"; failure: Failure };

/** A browser reports both of these faults as a lost connection, so they are named before sending. */
async function checkSendable(file: File, service: Service) {
  const limitBytes = service.state === "ready" ? service.health.limits.max_file_mb * 2 ** 20 : Infinity;
  if (file.size > limitBytes) throw tooLarge(file.size, limitBytes);
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw unreadable();
    });
}

/** One analysis at a time. `start` gives null when it failed or was stopped. */
export function useAnalysis(service: Service) {
  const [analysis, setAnalysis] = useState<Analysis>({ state: "idle" });
  const running = useRef<AbortController>(null);

  async function start(file: File): Promise<Report | null> {
    const { signal } = (running.current = new AbortController());
    const show = (progress: Progress) => setAnalysis({ state: "running", progress });
    show({ stage: "uploading", fraction: 0 });
    try {
      await checkSendable(file, service);
      signal.throwIfAborted();
      const report = await analyse(file, show, signal);
      setAnalysis({ state: "idle" });
      return report;
    } catch (error) {
      if (!signal.aborted) setAnalysis({ state: "failed", failure: asFailure(error) });
      return null;
    }
  }

  function stop(state: "idle" | "cancelled") {
    running.current?.abort();
    setAnalysis({ state });
  }

  return { analysis, start, cancel: () => stop("cancelled"), reset: () => stop("idle") };
}
