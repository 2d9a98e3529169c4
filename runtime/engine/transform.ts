/** Runs a query's TypeScript as the body of a Play with no steps, and so with no rights. */
import { readConfig } from "../base/config.ts";
import { RoteError } from "../base/errors.ts";
import { fileUrlOf, type Home } from "../base/home.ts";
import { parseJson, stringifyJson } from "../base/json.ts";
import { type Transform, transformCode } from "../query/transform.ts";
import { DenoSandbox } from "../sandbox/deno_sandbox.ts";
import { Broker } from "./bodies/broker.ts";

/** Takes JSON text and gives JSON text. */
export async function runTransform(
  home: Home,
  { input, transform }: { input: string; transform: Transform },
  onLog: (text: string) => void,
): Promise<string> {
  const response = parseJson(input);
  if (!Array.isArray(response) && (transform.filter ?? transform.map) !== undefined) {
    throw new RoteError("query_failed", "--filter-ts and --map-ts need a query that gives a list");
  }
  const scratch = `cache/transform-${crypto.randomUUID()}`;
  const folder = home.path(scratch);
  home.writeFile(`${scratch}/main.ts`, sourceOf(transform));
  try {
    const { query_timeout: seconds, body_memory: memoryMiB } = await readConfig(home);
    const options = { folder, readable: ["main.ts"], seconds, memoryMiB, onLog };
    await using sandbox = new DenoSandbox(home, options);
    const broker = new Broker(() =>
      Promise.reject(new RoteError("query_failed", "a query's TypeScript can ask rote for nothing"))
    );
    const problem = await sandbox.run({
      entry: fileUrlOf(`${folder}/main.ts`),
      input: {
        flow: { name: "the TypeScript", description: "" },
        run: { run_id: "", started_at: "", total_duration: 0, status: "succeeded" },
        params: { response },
        steps: {},
      },
    }, broker);
    const [error, { output }] = [await broker.settle("the TypeScript", problem), broker];
    onLog(output.console);
    if (!error) return stringifyJson(output.result);
    const reason = error.message.replace(/^the body of /, "")
      .replace(/ \(line \d+\)$| at file:\S+/, "");
    throw new RoteError("query_failed", reason);
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}

function sourceOf(transform: Transform): string {
  return `const { FlowOutput, loadPresentationContext } = await import("__ROTE_PRESENTATION_SDK__");
const { response } = (await loadPresentationContext()).params;
${transformCode(transform)}
if (result === undefined) throw new Error("it returns nothing");
new FlowOutput().result(result);
`;
}
