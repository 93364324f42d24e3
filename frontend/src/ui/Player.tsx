import { VideoOff } from "lucide-react";
import { useState, type ReactNode, type Ref } from "react";

interface Props {
  url: string;
  className: string;
  ref?: Ref<HTMLVideoElement>;
  /** Laid exactly over the picture, whatever bars surround it. */
  children?: ReactNode;
}

export function Player({ url, className, ref, children }: Props) {
  const [aspect, setAspect] = useState<number | "loading" | "unplayable">("loading");

  return (
    <div className={`relative overflow-hidden rounded-2xl bg-ink text-white [container-type:size] ${className}`}>
      {aspect === "unplayable" ? (
        <div className="absolute inset-0 grid place-content-center justify-items-center gap-2 p-4 text-center">
          <VideoOff aria-hidden className="size-9 opacity-70" />
          <p className="heading">No preview</p>
          <p className="max-w-md text-white/85 sm:text-lg">
            This browser cannot play the file’s format. That does not affect the analysis, which reads many more.
          </p>
        </div>
      ) : (
        <video
          ref={ref}
          src={url}
          controls
          controlsList="nodownload"
          muted
          playsInline
          preload="auto"
          className="absolute size-full -outline-offset-4"
          onError={() => setAspect("unplayable")}
          // A browser that knows only the sound's codec reports no error, just a picture of no size.
          onLoadedMetadata={({ currentTarget: { videoWidth, videoHeight } }) =>
            setAspect(videoWidth ? videoWidth / videoHeight : "unplayable")
          }
        />
      )}
      {typeof aspect === "number" && (
        <div
          className="pointer-events-none absolute inset-0 m-auto"
          style={{ width: `min(100cqw, ${100 * aspect}cqh)`, height: `min(100cqh, ${100 / aspect}cqw)` }}
        >
          {children}
        </div>
      )}
    </div>
  );
}
