import { Failure } from "../failure";
import { fileSize } from "../format";
import type { ErrorBody } from "./types";

const TOO_LARGE = "The file is too large";
const TITLES: Partial<Record<string, string>> = {
  empty_file: "The file is empty",
  not_a_video: "This file cannot be analysed",
  damaged_video: "The video is damaged",
  no_face: "No face was found",
  file_too_large: TOO_LARGE,
  video_too_long: "The video is too long",
  resolution_too_high: "The picture is too large",
  busy: "The analyser is busy",
  upload_stalled: "The upload stalled",
  disk_full: "The server’s disk is full",
  shutting_down: "The analyser is stopping",
  worker_crashed: "The analysis crashed",
  worker_hung: "The analysis got stuck",
};

export const HOW_TO_START = "Start it with “python3 scripts/start.py” (or “docker compose up”).";

/** The server's message already says what to do. */
export function refusal({ error }: ErrorBody): Failure {
  return new Failure(TITLES[error.code] ?? "The request failed", error.message);
}

export function httpFailure(status: number, body: string): Failure {
  try {
    return refusal(JSON.parse(body) as ErrorBody);
  } catch {
    return new Failure(
      "The analyser gave an unexpected answer",
      `The status was ${status}. Check the server, and any proxy in front of it, then try again.`,
    );
  }
}

export function unreachable(): Failure {
  return new Failure("The analyser cannot be reached", `${HOW_TO_START} Then try again.`);
}

export function unreadable(): Failure {
  return new Failure("The file cannot be read", "It may be a folder, or have been moved or changed. Choose it again.");
}

export function tooLarge(sizeBytes: number, limitBytes: number): Failure {
  return new Failure(
    TOO_LARGE,
    `It is ${fileSize(sizeBytes)}, and the limit is ${fileSize(limitBytes)}. Trim the video, or raise BLINKTRACE_MAX_FILE_MB.`,
  );
}
