import type { Report } from "./api/types";

/** A file of the user's, with the address at which the browser plays it. */
export interface LocalVideo {
  file: File;
  url: string;
}

/** Results live in this tab's memory and nowhere else. */
export interface Result {
  id: number;
  video: LocalVideo;
  report: Report;
}

export type View = "intake" | "comparison" | Result;
