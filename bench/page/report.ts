// Figures as rows of Markdown tables.

export const ms = (time: number) => `${time.toFixed(time < 100 ? 1 : 0)} ms`;
export const ratio = (theirs: number, ours: number) => `${(theirs / ours).toFixed(1)}x`;
export const row = (...cells: (string | number)[]) => console.log(`| ${cells.join(" | ")} |`);

/** The least of `times` that `share` of them do not exceed. */
export function percentile(times: number[], share: number): number {
  return [...times].sort((a, b) => a - b)[Math.ceil(share * times.length) - 1] ?? Number.NaN;
}
