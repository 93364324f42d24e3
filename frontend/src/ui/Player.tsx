import { Pause, Play, VideoOff } from "lucide-react";
import { useState, type ReactNode, type RefObject } from "react";

interface Props {
  url: string;
  className: string;
  /** For a caller with a timeline of its own. A play button replaces the browser's controls, which cover the face. */
  video?: RefObject<HTMLVideoElement | null>;
  /** Laid exactly over the picture, whatever bars surround it. */
  children?: ReactNode;
}

export function Player({ url, className, video, children }: Props) {
  const [aspect, setAspect] = useState<number | "loading" | "unplayable">("loading");
  const [playing, setPlaying] = useState(false);
  const Icon = playing ? Pause : Play;

  function toggle() {
    if (playing) video?.current?.pause();
    // It rejects when a pause comes first; a real fault also reaches onError.
    else video?.current?.play().catch(() => null);
  }

  return (
    <div className={`relative overflow-hidden rounded-2xl bg-ink text-white ${className}`}>
      {aspect === "unplayable" ? (
        <div className="absolute inset-0 grid place-content-center justify-items-center gap-2 p-4 text-center">
          <VideoOff aria-hidden className="size-9 opacity-70" />
          <p className="heading">No preview</p>
          <p className="max-w-md text-white/85 sm:text-lg">
            This browser cannot play the file’s format. The analyser reads many more.
          </p>
        </div>
      ) : (
        <video
          ref={video}
          src={url}
          controls={!video}
          controlsList="nodownload"
          muted={video !== undefined}
          playsInline
          preload="auto"
          className="absolute size-full -outline-offset-4"
          onClick={video && toggle}
          onPlay={() => setPlaying(true)}
          onPause={() => setPlaying(false)}
          onError={() => setAspect("unplayable")}
          // A browser that knows only the sound's codec reports no error, just a picture of no size.
          onLoadedMetadata={({ currentTarget: { videoWidth, videoHeight } }) =>
            setAspect(videoWidth ? videoWidth / videoHeight : "unplayable")
          }
        />
      )}
      {video && typeof aspect === "number" && (
        <>
          <div className="pointer-events-none absolute inset-0 [container-type:size]">
            <div
              className="absolute inset-0 m-auto"
              style={{ width: `min(100cqw, ${100 * aspect}cqh)`, height: `min(100cqh, ${100 / aspect}cqw)` }}
            >
              {children}
            </div>
          </div>
          <button
            type="button"
            aria-label={playing ? "Pause" : "Play"}
            onClick={toggle}
            className="absolute bottom-3 left-3 grid size-12 place-items-center rounded-full bg-white text-ink shadow-lg outline-offset-0 hover:bg-accent-soft"
          >
            <Icon aria-hidden className="size-5 fill-current" />
          </button>
        </>
      )}
    </div>
  );
}
