import { FolderOpen, Upload, Webcam } from "lucide-react";
import { useRef } from "react";

import type { Service } from "../api/useService";
import { fileSize } from "../format";
import { Button } from "../ui/Button";

const STEPS = [
  ["Follow each face", "Every person is tracked through the video, and every blink is timed."],
  ["Score each moment", "A neural network reads the eyes and the face in short sequences."],
  ["Show why", "A timeline says when, and heat maps show where it looked."],
] as const;

interface Props {
  service: Service;
  onChoose: (file: File) => void;
  onRecord: () => void;
}

export function Welcome({ service, onChoose, onRecord }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  const limits = service.state === "ready" && service.health.limits;

  return (
    <div className="my-auto grid items-center gap-x-14 gap-y-8 py-4 lg:grid-cols-2">
      <div>
        <h1 className="text-5xl font-extrabold tracking-tight sm:text-7xl/[1.02]">
          Is this face <span className="block text-accent">a deepfake?</span>
        </h1>
        <p className="mt-5 text-xl text-quiet sm:text-2xl/snug">
          Give blinktrace a video of someone’s face. It answers REAL, FAKE or INCONCLUSIVE, and shows its evidence.
        </p>
      </div>
      <section className="grid justify-items-center gap-3 rounded-3xl border-2 border-dashed border-calm/60 bg-white px-5 py-10 text-center">
        <Upload aria-hidden className="box-content size-9 rounded-full bg-accent-soft p-4 text-accent" />
        <h2 className="text-3xl font-bold tracking-tight">Drop a video here</h2>
        <div className="my-2 flex flex-wrap justify-center gap-3">
          <Button primary large icon={FolderOpen} onClick={() => picker.current?.click()}>
            Choose a video
          </Button>
          <Button large icon={Webcam} onClick={onRecord}>
            Use the webcam
          </Button>
        </div>
        {/* No `accept`: systems do not know every container as video, and the server decides anyway. */}
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ target }) => target.files?.[0] && onChoose(target.files[0])}
        />
        <p className="text-lg text-quiet">
          MP4, MOV, WebM, AVI and more
          {limits && `, up to ${fileSize(limits.max_file_mb * 2 ** 20)} and ${limits.max_minutes} minutes`}.
          <br />
          The server keeps no copy.
        </p>
      </section>
      <ol className="grid gap-x-10 gap-y-5 border-t border-line pt-8 md:grid-cols-3 lg:col-span-2">
        {STEPS.map(([title, text], index) => (
          <li key={title} className="flex gap-4">
            <span className="grid size-9 shrink-0 place-items-center rounded-full bg-ink text-lg font-bold text-white">
              {index + 1}
            </span>
            <div>
              <h2 className="heading">{title}</h2>
              <p className="text-lg/snug text-quiet">{text}</p>
            </div>
          </li>
        ))}
      </ol>
    </div>
  );
}
