import type { components } from "./schema";

type Schemas = components["schemas"];

export type Report = Schemas["Report"];
export type Verdict = Report["verdict"];
export type Face = Schemas["Face"];
export type Blink = Schemas["Blink"];
export type Box = Schemas["Box"];
export type Caveat = Schemas["Caveat"];
export type Overlay = Schemas["Overlay"];
export type Sequence = Schemas["Sequence"];
export type Health = Schemas["Health"];
export type ErrorBody = Schemas["ErrorResponse"];
export type ProgressEvent = Schemas["ProgressEvent"];
export type StreamEvent = ProgressEvent | Schemas["ReportEvent"] | Schemas["ErrorEvent"];
