/** Never rounded to a certainty that the model does not have. */
export function percent(probability: number): string {
  if (probability > 0.99) return ">99%";
  if (probability < 0.01) return "<1%";
  return `${Math.round(probability * 100)}%`;
}

/** "4.2 s" within the first minute, "1:04.2" after it. */
export function clock(timeS: number): string {
  const tenths = Math.round(timeS * 10);
  const [minutes, seconds] = [Math.floor(tenths / 600), (tenths % 600) / 10];
  return minutes ? `${minutes}:${seconds < 10 ? "0" : ""}${seconds}` : `${seconds} s`;
}

export function fileSize(bytes: number): string {
  if (bytes >= 2 ** 30) return `${Number((bytes / 2 ** 30).toFixed(1))} GB`;
  return bytes >= 2 ** 20 ? `${Number((bytes / 2 ** 20).toFixed(1))} MB` : `${Math.ceil(bytes / 2 ** 10)} KB`;
}

/** As a CSS length. */
export function share(fraction: number): string {
  return `${fraction * 100}%`;
}
