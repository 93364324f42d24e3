import { useEffect, useRef, useState } from "react";

import { useService } from "./api/useService";
import { Header } from "./Header";
import { Preview } from "./intake/Preview";
import { Source } from "./intake/Source";
import { useAnalysis } from "./intake/useAnalysis";
import { useFileDrop } from "./intake/useFileDrop";
import { Comparison } from "./result/Comparison";
import { ResultView } from "./result/ResultView";
import { ServiceBanner } from "./ServiceBanner";
import type { LocalVideo, Result, View } from "./session";

export function App() {
  const service = useService();
  const { analysis, start, cancel, reset } = useAnalysis(service);
  const [video, setVideo] = useState<LocalVideo | null>(null);
  const [results, setResults] = useState<Result[]>([]);
  const [view, setView] = useState<View>("intake");
  const main = useRef<HTMLElement>(null);
  const dropping = useFileDrop(choose);

  // Whatever had the focus may be gone; the next Tab then starts from the new content.
  useEffect(() => {
    window.scrollTo(0, 0);
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [view, video]);

  function choose(file: File | null) {
    reset();
    if (video) URL.revokeObjectURL(video.url);
    setVideo(file && { file, url: URL.createObjectURL(file) });
    setView("intake");
  }

  async function analyse(chosen: LocalVideo) {
    const report = await start(chosen.file);
    if (!report) return;
    const result = { id: results.length, video: chosen, report };
    setResults([...results, result]);
    setVideo(null);
    // Someone who went on to another result meanwhile is not pulled away from it.
    setView((current) => (current === "intake" ? result : current));
  }

  const finished = results.at(-1)?.report.verdict;
  return (
    <div className="flex min-h-dvh flex-col">
      <Header results={results} view={view} ready={service.state === "ready"} onView={setView} />
      <ServiceBanner service={service} />
      <main ref={main} tabIndex={-1} className="mx-auto flex w-full max-w-[84rem] grow flex-col gap-4 p-4 sm:px-6">
        {view === "comparison" ? (
          <Comparison results={results} />
        ) : view !== "intake" ? (
          <ResultView key={view.id} result={view} />
        ) : video ? (
          <Preview
            key={video.url}
            video={video}
            analysis={analysis}
            onAnalyse={() => void analyse(video)}
            onCancel={cancel}
            onDiscard={() => choose(null)}
          />
        ) : (
          <Source service={service} onChoose={choose} />
        )}
      </main>
      <p role="status" className="sr-only">
        {finished && `Result ${results.length} is ready: ${finished}.`}
      </p>
      {dropping && (
        <p className="pointer-events-none fixed inset-4 z-30 grid place-items-center rounded-3xl border-4 border-dashed border-accent bg-accent-soft/95 text-5xl font-bold text-accent">
          Drop the video
        </p>
      )}
    </div>
  );
}
