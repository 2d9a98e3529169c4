/** Measures whole processes. */
import { execute } from "../support/cli.ts";

const PEAK = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)`;

export const times = (length, make) => Array.from({ length }, (_, at) => make(at));

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Gives its time in milliseconds, and what it printed. It must succeed. */
export async function timed([program, ...args], options) {
  const began = performance.now();
  const { success, stdout, stderr } = await new Deno.Command(program, { args, ...options })
    .output();
  const milliseconds = performance.now() - began;
  const [printed, logged] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  if (success) return { milliseconds, printed };
  throw new Error(
    `${program} ${args.join(" ")}\n${printed.slice(0, 2000)}${logged.slice(0, 2000)}`,
  );
}

/** The most memory that one of its processes held, in MB, as Linux counts it. It needs Python. */
export async function peakMegabytes(argv, options) {
  const { code, stdout, stderr } = await execute("python3", ["-c", PEAK, ...argv], options);
  if (code !== 0) throw new Error(stderr);
  return Math.round(Number(stdout) * 1024 / 1e6);
}

/** The most memory that it and its children held together, in MB. Linux is asked every 5 ms. */
export async function peakOfAll([program, ...args], options) {
  const child = new Deno.Command(program, { args, ...options, stdout: "null", stderr: "piped" })
    .spawn();
  let [peak, isOver] = [0, false];
  const ended = child.output().finally(() => isOver = true);
  while (!isOver) {
    peak = Math.max(peak, kilobytesHeld(child.pid));
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  const { success, stderr } = await ended;
  if (!success) throw new Error(new TextDecoder().decode(stderr).slice(0, 2000));
  return Math.round(peak * 1024 / 1e6);
}

/** A child that has yet to start its own program shares its parent's memory, and is not counted. */
function kilobytesHeld(pid, parent) {
  const read = (name) => Deno.readTextFileSync(`/proc/${pid}/${name}`);
  try {
    const command = read("cmdline");
    if (command === parent) return 0;
    const children = [...Deno.readDirSync(`/proc/${pid}/task`)]
      .flatMap(({ name }) => read(`task/${name}/children`).match(/\d+/g) ?? []);
    const own = Number(/VmRSS:\s*(\d+)/.exec(read("status"))?.[1] ?? 0);
    return children.reduce((sum, one) => sum + kilobytesHeld(one, command), own);
  } catch {
    // It has just ended.
    return 0;
  }
}

export function timeText(milliseconds) {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
}

export function printRow(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}
