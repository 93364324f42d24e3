import { ChevronDown } from "lucide-react";
import { useState } from "react";

import type { Result } from "../session";
import { ResultView } from "./ResultView";

function Column({ results, side, initial }: { results: Result[]; side: string; initial: number }) {
  const [id, setId] = useState(initial);
  const result = results.find((candidate) => candidate.id === id) as Result;
  return (
    <div className="grid grid-cols-1 gap-4 md:row-span-8 md:grid-rows-subgrid">
      <div className="relative">
        <select
          aria-label={`${side} result`}
          value={id}
          onChange={({ target }) => setId(Number(target.value))}
          className="min-h-11 w-full appearance-none truncate rounded-xl border border-calm/50 bg-white pr-11 pl-4 text-xl font-bold"
        >
          {results.map((option) => (
            <option key={option.id} value={option.id}>
              {option.video.file.name}
            </option>
          ))}
        </select>
        <ChevronDown aria-hidden className="pointer-events-none absolute inset-y-0 right-4 my-auto size-5" />
      </div>
      <ResultView key={id} result={result} column />
    </div>
  );
}

/** Opens on the two latest results. */
export function Comparison({ results }: { results: Result[] }) {
  return (
    <div className="grid grid-cols-1 gap-4 md:grid-cols-2">
      <h1 className="sr-only">Two results side by side</h1>
      <Column results={results} side="First" initial={results.length - 2} />
      <Column results={results} side="Second" initial={results.length - 1} />
    </div>
  );
}
