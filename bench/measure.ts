import { execFileSync } from "node:child_process";

/** Runs another file of this benchmark in a process of its own, and parses the JSON that it prints. */
export function runBundled<Output>(name: string, ...args: string[]): Output {
  return JSON.parse(execFileSync(process.execPath, [`${name}.mjs`, ...args], { encoding: "utf8" }));
}

export function timed<Result>(work: () => Result): { seconds: number; result: Result } {
  const start = performance.now();
  const result = work();
  return { seconds: (performance.now() - start) / 1000, result };
}

/** Of an odd number of values. */
export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

/** Prints a figure. One that misses its target fails the benchmark. */
export function report(isMet: boolean, figure: string): void {
  console.log(`  ${isMet ? "ok  " : "MISS"} ${figure}`);
  if (!isMet) process.exitCode = 1;
}
