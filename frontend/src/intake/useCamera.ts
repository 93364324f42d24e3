import { useEffect, useEffectEvent, useState } from "react";

import { Failure } from "../failure";

const OR_CHOOSE = "or choose a video file instead.";

function cameraFailure(error: unknown): Failure {
  if (!window.isSecureContext) {
    return new Failure("The camera needs a secure page", `Open this page at localhost or over HTTPS, ${OR_CHOOSE}`);
  }
  switch (error instanceof DOMException && error.name) {
    case "NotAllowedError":
      return new Failure(
        "Camera access was refused",
        `Allow the camera from the icon in the address bar and try again, ${OR_CHOOSE}`,
      );
    case "NotFoundError":
      return new Failure("No camera was found", `Connect one and try again, ${OR_CHOOSE}`);
    default:
      return new Failure("The camera did not start", `Close other programs that use it and try again, ${OR_CHOOSE}`);
  }
}

async function openCamera(): Promise<MediaStream> {
  return navigator.mediaDevices.getUserMedia({
    video: { facingMode: "user", width: { ideal: 1280 }, height: { ideal: 720 }, frameRate: { ideal: 30 } },
  });
}

/** The camera, without sound, on for as long as the component is shown. */
export function useCamera(onFailure: (failure: Failure) => void): MediaStream | null {
  const [stream, setStream] = useState<MediaStream | null>(null);
  const fail = useEffectEvent(onFailure);

  useEffect(() => {
    let wanted = true;
    const opening = openCamera().then(
      (opened) => {
        if (wanted) setStream(opened);
        return opened.getTracks();
      },
      (error: unknown) => {
        if (wanted) fail(cameraFailure(error));
        return [];
      },
    );
    return () => {
      wanted = false;
      void opening.then((tracks) => tracks.forEach((track) => track.stop()));
    };
  }, []);

  return stream;
}
