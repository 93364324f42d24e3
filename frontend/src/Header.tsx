import { Columns2, Plus } from "lucide-react";

import type { Result, View } from "./session";
import { Button } from "./ui/Button";
import { VerdictTag } from "./ui/VerdictTag";

interface Props {
  results: Result[];
  view: View;
  ready: boolean;
  onView: (view: View) => void;
}

function reveal(tab: HTMLElement | null) {
  tab?.parentElement?.scrollTo({ left: tab.offsetLeft - 8 });
}

export function Header({ results, view, ready, onView }: Props) {
  return (
    <header className="top-0 z-20 border-b border-line bg-white md:sticky">
      <div className="mx-auto flex min-h-15 max-w-[84rem] flex-wrap items-center gap-x-2 px-4 max-md:py-2 sm:px-6 md:flex-nowrap">
        <p className="mr-auto flex shrink-0 items-center gap-2.5 text-2xl font-extrabold tracking-tight md:mr-4">
          <img src="/favicon.svg" alt="" className="size-8" />
          <span className={results.length ? "max-sm:sr-only" : ""}>blinktrace</span>
        </p>
        {results.length === 0 ? (
          ready && (
            <p className="ml-auto flex items-center gap-2 text-lg font-medium text-quiet">
              <span className="size-2.5 rounded-full bg-real" /> Model ready
            </p>
          )
        ) : (
          <>
            <nav
              aria-label="Results"
              className="relative flex min-w-0 grow gap-1 overflow-x-auto p-1.5 [scrollbar-width:thin] max-md:order-last max-md:basis-full"
            >
              {results.map((result) => (
                <button
                  key={result.id}
                  ref={result === view ? reveal : undefined}
                  type="button"
                  title={result.video.file.name}
                  aria-current={result === view}
                  onClick={() => onView(result)}
                  className="flex min-h-11 shrink-0 items-center gap-2 rounded-xl border-2 border-transparent px-2.5 font-semibold hover:bg-paper aria-[current=true]:border-ink"
                >
                  <VerdictTag verdict={result.report.verdict} />{" "}
                  <span className="max-w-44 truncate">{result.video.file.name}</span>
                </button>
              ))}
            </nav>
            {results.length > 1 && (
              <Button icon={Columns2} primary={view === "comparison"} onClick={() => onView("comparison")}>
                Compare
              </Button>
            )}
            <Button icon={Plus} primary={view === "intake"} onClick={() => onView("intake")}>
              New video
            </Button>
          </>
        )}
      </div>
    </header>
  );
}
