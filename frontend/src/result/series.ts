import type { Sequence } from "../api/types";

const TICK_STEPS_S = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800];

/** Where sequences overlap, each gives up half, so that no bar hides another. */
export function sideBySide(sequences: Sequence[]): Sequence[] {
  return sequences.map((sequence, index) => {
    const earlierEndS = sequences[index - 1]?.end_s ?? -Infinity;
    const laterStartS = sequences[index + 1]?.start_s ?? Infinity;
    return {
      ...sequence,
      start_s: Math.max(sequence.start_s, (sequence.start_s + earlierEndS) / 2),
      end_s: Math.min(sequence.end_s, (sequence.end_s + laterStartS) / 2),
    };
  });
}

export function roundTicks(durationS: number): number[] {
  const stepS = TICK_STEPS_S.find((step) => durationS / step <= 10) ?? durationS / 10;
  return Array.from({ length: Math.floor(durationS / stepS) + 1 }, (_, index) => index * stepS);
}
