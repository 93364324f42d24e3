import { ScanFace, X } from "lucide-react";

import { fileSize } from "../format";
import type { LocalVideo } from "../session";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { Player } from "../ui/Player";
import { ProgressBar } from "./ProgressBar";
import { Stage } from "./Stage";
import type { Analysis } from "./useAnalysis";

interface Props {
  video: LocalVideo;
  analysis: Analysis;
  onAnalyse: () => void;
  onCancel: () => void;
  onDiscard: () => void;
}

export function Preview({ video, analysis, onAnalyse, onCancel, onDiscard }: Props) {
  const running = analysis.state === "running";
  return (
    <Stage title={video.file.name} screen={<Player url={video.url} className="aspect-video" />}>
      <p className="-mt-3 text-xl text-quiet">{fileSize(video.file.size)}</p>
      <div className="mt-auto grid gap-3">
        {running && <ProgressBar progress={analysis.progress} />}
        {analysis.state === "failed" && <Notice failure={analysis.failure} />}
        {analysis.state === "cancelled" && (
          <p role="status" className="text-lg text-quiet">
            Cancelled. The analysis was stopped.
          </p>
        )}
        {/* One button for both, so that the keyboard's focus stays where it is. */}
        <Button
          large
          autoFocus
          primary={!running}
          icon={running ? X : ScanFace}
          onClick={({ detail: clicks }) => clicks < 2 && (running ? onCancel : onAnalyse)()}
        >
          {running ? "Cancel" : "Analyse Video"}
        </Button>
        <Button disabled={running} onClick={onDiscard}>
          Use another video
        </Button>
      </div>
    </Stage>
  );
}
