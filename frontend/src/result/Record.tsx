import { Braces, FileDown } from "lucide-react";
import { useState } from "react";

import { fetchHtmlReport } from "../api/client";
import { asFailure, type Failure } from "../failure";
import { clock } from "../format";
import type { Result } from "../session";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";

function save(content: Blob, name: string) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // Some browsers read it only once the user has said where to save it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** What was analysed and by what, and the result to keep. */
export function Record({ result: { report, video } }: { result: Result }) {
  const [failure, setFailure] = useState<Failure | null>(null);
  const { name } = video.file;

  function saveJson() {
    save(new Blob([JSON.stringify({ file: name, ...report }, null, 2)], { type: "application/json" }), `${name}.json`);
  }

  function saveHtml() {
    setFailure(null);
    fetchHtmlReport(report, name).then(
      (html) => save(html, `${name}.html`),
      (error: unknown) => setFailure(asFailure(error)),
    );
  }

  return (
    <section className="card col-span-full grid content-start gap-3">
      <div className="flex flex-wrap items-center gap-3">
        <div className="mr-auto min-w-0">
          <h2 className="heading wrap-anywhere">{name}</h2>
          <p className="text-lg text-quiet">
            {clock(report.video.duration_s)} · {report.video.width} × {report.video.height} · model {report.model.name}
          </p>
        </div>
        <div className="flex flex-wrap gap-3">
          <Button primary icon={FileDown} onClick={saveHtml}>
            Download report
          </Button>
          <Button icon={Braces} onClick={saveJson}>
            Download JSON
          </Button>
        </div>
      </div>
      {failure && <Notice failure={failure} />}
      <dl className="grid grid-cols-[auto_1fr] gap-x-4 text-sm text-quiet">
        <dt>File SHA-256</dt>
        <dd className="font-mono break-all">{report.video.sha256}</dd>
        <dt>Model SHA-256</dt>
        <dd className="font-mono break-all">{report.model.sha256}</dd>
      </dl>
    </section>
  );
}
