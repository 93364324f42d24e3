import { useEffect, useState } from "react";

import { fetchHealth } from "./client";
import type { Health } from "./types";

export type Service = { state: "ready"; health: Health } | { state: "checking" | "loading" | "down" };

const PATIENCE_MS = 3000;
const POLL_MS = { ready: 10_000, waiting: 1000 };

async function ask(): Promise<Service> {
  const patience = AbortSignal.timeout(PATIENCE_MS);
  try {
    const health = await fetchHealth(patience);
    return health.status === "ok" ? { state: "ready", health } : { state: "loading" };
  } catch {
    // While the model loads, the API accepts a connection and keeps it waiting.
    return { state: patience.aborted ? "loading" : "down" };
  }
}

export function useService(): Service {
  const [service, setService] = useState<Service>({ state: "checking" });

  useEffect(() => {
    let timer: number | undefined;
    let stopped = false;

    async function poll() {
      const answer = await ask();
      if (stopped) return;
      setService(answer);
      timer = window.setTimeout(() => void poll(), answer.state === "ready" ? POLL_MS.ready : POLL_MS.waiting);
    }

    void poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, []);

  return service;
}
