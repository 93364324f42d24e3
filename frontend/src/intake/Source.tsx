import { useState } from "react";

import type { Service } from "../api/useService";
import type { Failure } from "../failure";
import { Notice } from "../ui/Notice";
import { Recorder } from "./Recorder";
import { Welcome } from "./Welcome";

/** Gets a video from a file or from the camera. */
export function Source({ service, onChoose }: { service: Service; onChoose: (file: File) => void }) {
  const [camera, setCamera] = useState<"off" | "on" | Failure>("off");

  if (camera === "on") return <Recorder onRecorded={onChoose} onFailure={setCamera} onClose={() => setCamera("off")} />;
  return (
    <>
      {camera !== "off" && <Notice failure={camera} />}
      <Welcome service={service} onChoose={onChoose} onRecord={() => setCamera("on")} />
    </>
  );
}
