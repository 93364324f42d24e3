import { httpFailure, refusal, unreachable } from "./failures";
import type { Health, ProgressEvent, Report, StreamEvent } from "./types";

const apiPort = document.querySelector<HTMLMetaElement>("meta[name=api-port]")?.content;
const origin = apiPort ? `${location.protocol}//${location.hostname}:${apiPort}` : "";

export type Progress = { stage: "uploading"; fraction: number } | ProgressEvent;

async function request(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(origin + path, init).catch(() => {
    throw unreachable();
  });
  if (!response.ok) throw httpFailure(response.status, await response.text());
  return response;
}

export async function fetchHealth(signal: AbortSignal): Promise<Health> {
  const response = await request("/health", { signal });
  return (await response.json()) as Health;
}

export async function fetchHtmlReport(report: Report, fileName: string): Promise<Blob> {
  const response = await request("/report", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ report, file_name: fileName }),
  });
  return response.blob();
}

/** Aborting closes the connection, which stops the server's work. XMLHttpRequest, as fetch cannot time an upload. */
export function analyse(file: File, onProgress: (progress: Progress) => void, signal: AbortSignal): Promise<Report> {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    let consumed = 0;

    function readWholeLines() {
      if (xhr.status !== 200) return;
      const end = xhr.responseText.lastIndexOf("\n") + 1;
      const lines = xhr.responseText.slice(consumed, end).split("\n").filter(Boolean);
      consumed = end;
      for (const event of lines.map((line) => JSON.parse(line) as StreamEvent)) {
        if (event.type === "report") resolve(event.report);
        else if (event.type === "error") reject(refusal(event));
        else onProgress(event);
      }
    }

    xhr.upload.onprogress = ({ loaded, total }) => onProgress({ stage: "uploading", fraction: loaded / total });
    xhr.onprogress = readWholeLines;
    // After a report or an error event the promise is settled, and this changes nothing.
    xhr.onloadend = () => reject(xhr.status >= 400 ? httpFailure(xhr.status, xhr.responseText) : unreachable());
    signal.addEventListener("abort", () => xhr.abort());

    const form = new FormData();
    form.append("file", file);
    xhr.open("POST", `${origin}/predict/stream`);
    xhr.send(form);
  });
}
