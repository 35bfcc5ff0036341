// What `bench/workloads` has written, and shapes of other sizes.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

const WORKLOADS = "target/workloads";

export const pipelineP = () => readFileSync(`${WORKLOADS}/P`, "utf8").trim();

export function filesOf(set: "programs" | "untuned" | "features"): string[] {
  return readdirSync(`${WORKLOADS}/${set}`).map((name) => `${WORKLOADS}/${set}/${name}`);
}

/** Such as `random 300`. */
export function shape(words: string): string {
  return execFileSync("../shared/workloads/shapes.py", words.split(" "), { encoding: "utf8", maxBuffer: 1 << 28 });
}
