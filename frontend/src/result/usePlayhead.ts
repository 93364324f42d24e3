import { useEffect, useRef, useState } from "react";

/** The moment that the video, the timeline and the heat maps share. It works without a playable video too. */
export function usePlayhead() {
  const video = useRef<HTMLVideoElement>(null);
  const [timeS, setTimeS] = useState(0);

  useEffect(() => {
    const element = video.current;
    if (!element) return;
    let frame = 0;
    // `timeupdate` alone comes four times a second, which would leave the box trailing the face.
    const follow = () => {
      cancelAnimationFrame(frame);
      setTimeS(element.currentTime);
      if (!element.paused) frame = requestAnimationFrame(follow);
    };
    const listeners = new AbortController();
    for (const type of ["play", "seeking"]) element.addEventListener(type, follow, { signal: listeners.signal });
    return () => {
      listeners.abort();
      cancelAnimationFrame(frame);
    };
  }, []);

  function seek(toS: number) {
    if (video.current) video.current.currentTime = toS;
    setTimeS(toS);
  }

  return { video, timeS, seek };
}
