import { Circle, Square } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";

import type { Failure } from "../failure";
import { Button } from "../ui/Button";
import { Stage } from "./Stage";
import { useCamera } from "./useCamera";

const RECORDING_S = 10;
// Generous, because heavy compression wipes out the detail that the model reads.
const BITS_PER_S = 8_000_000;

interface Props {
  onRecorded: (file: File) => void;
  onFailure: (failure: Failure) => void;
  onClose: () => void;
}

function asFile(recording: Blob): File {
  const time = new Date().toTimeString().slice(0, 8).replaceAll(":", "");
  return new File([recording], `webcam-${time}.${recording.type.includes("mp4") ? "mp4" : "webm"}`, {
    type: recording.type,
  });
}

export function Recorder({ onRecorded, onFailure, onClose }: Props) {
  const stream = useCamera(onFailure);
  const mirror = useRef<HTMLVideoElement>(null);
  const [recorder, setRecorder] = useState<MediaRecorder | null>(null);
  const [leftS, setLeftS] = useState(RECORDING_S);
  const deliver = useEffectEvent(({ data }: BlobEvent) => onRecorded(asFile(data)));

  useEffect(() => {
    if (mirror.current) mirror.current.srcObject = stream;
  }, [stream]);

  useEffect(() => {
    if (!recorder) return;
    const listener = (event: BlobEvent) => deliver(event);
    recorder.addEventListener("dataavailable", listener);
    const countdown = setInterval(() => setLeftS((left) => Math.max(0, left - 1)), 1000);
    const end = setTimeout(() => recorder.stop(), RECORDING_S * 1000);
    return () => {
      recorder.removeEventListener("dataavailable", listener);
      clearInterval(countdown);
      clearTimeout(end);
    };
  }, [recorder]);

  function toggle() {
    if (recorder) {
      recorder.stop();
    } else if (stream) {
      const started = new MediaRecorder(stream, { videoBitsPerSecond: BITS_PER_S });
      started.start();
      setRecorder(started);
    }
  }

  return (
    <Stage
      title="Record yourself"
      screen={
        <div className="relative aspect-video overflow-hidden rounded-2xl bg-ink text-white">
          <video ref={mirror} autoPlay muted playsInline className="absolute size-full -scale-x-100" />
          {!stream && (
            <p className="absolute inset-0 grid place-items-center p-6 text-center text-xl">
              Allow the camera when the browser asks.
            </p>
          )}
          {recorder && (
            <p
              role="timer"
              className="absolute top-4 left-4 rounded-full bg-fake px-5 py-2 text-2xl font-bold tabular-nums"
            >
              Recording · {leftS} s left
            </p>
          )}
        </div>
      }
    >
      <p className="text-xl text-quiet">
        Face the light, come close, and talk as usual. It stops by itself after {RECORDING_S} seconds. No sound is
        recorded.
      </p>
      <div className="mt-auto grid gap-3">
        {stream && (
          <Button primary large autoFocus icon={recorder ? Square : Circle} onClick={toggle}>
            {recorder ? "Stop recording" : "Start recording"}
          </Button>
        )}
        <Button onClick={onClose}>Close the camera</Button>
      </div>
    </Stage>
  );
}
