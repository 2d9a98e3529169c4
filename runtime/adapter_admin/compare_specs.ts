/** Reads the two specs that a user names, wherever they are, and compares them. */
import { type Adapter, type AdapterState, openAdapter } from "../adapters/adapter.ts";
import { initialSettings, unindexedState } from "../adapters/indexing.ts";
import { indexedSpec, snapshotAt } from "../adapters/snapshot.ts";
import { locationOf } from "../adapters/source.ts";
import { diffSpecs, type SpecChange } from "../adapters/spec_diff.ts";
import { RoteError, unlessMissing } from "../base/errors.ts";
import type { Home } from "../base/home.ts";
import { shellQuote } from "../base/text.ts";
import { Gateway } from "../actions/call/gateway.ts";
import type { Warn } from "./secret_binding.ts";

const ADAPTER_NAME = /^(adapter\/[\w.-]+|[\w-]+)$/;

/** Each is a path, a URL, a live source or an adapter. With no `now`, an adapter's own source. */
export async function compareSpecs(
  home: Home,
  { old, now }: { old: string; now?: string },
  warn: Warn,
): Promise<{ protocol: string; changes: SpecChange[] }> {
  const [first, second] = [await adapterNamed(home, old), await adapterNamed(home, now)];
  const newer = now ?? first?.state().settings.spec;
  if (newer === undefined) {
    throw new RoteError("usage", `there is nothing to compare ${old} with`, {
      hint: "rote adapter diff OLD NEW; only an installed adapter can stand alone",
    });
  }
  await using gateway = await Gateway.open(home, { warn });
  const lender = (first ?? second)?.state();
  const before = first ? await indexedSpec(first) : await readSource(old, gateway, lender);
  const after = second ? await indexedSpec(second) : await readSource(newer, gateway, lender);
  if (before.protocol !== after.protocol) {
    const kinds = `${old} is ${before.protocol}, and ${newer} is ${after.protocol}`;
    throw new RoteError("usage", `cannot compare specs of two protocols: ${kinds}`);
  }
  for (const warning of new Set([...before.warnings, ...after.warnings])) warn(warning);
  return { protocol: after.protocol, changes: await diffSpecs(before, after) };
}

/** A bare word is an adapter, unless it is a file here. */
function adapterNamed(home: Home, word = ""): Promise<Adapter> | undefined {
  const isFile = () => unlessMissing(() => Deno.statSync(word))?.isFile;
  return ADAPTER_NAME.test(word) && !isFile() ? openAdapter(home, word) : undefined;
}

/** Reads a spec with the settings of `lender`, and with its credential if the origin is the same. */
async function readSource(source: string, gateway: Gateway, lender: AdapterState | undefined) {
  const location = locationOf(source);
  // The name of a made-up adapter has a space, so it shares no session or credential.
  const id = `the spec ${location}`;
  const state = lender ?? unindexedState(id, initialSettings(id, { spec: location, auth: "none" }));
  try {
    return await snapshotAt(location, gateway.connection(state));
  } catch (error) {
    if (lender || !(error instanceof RoteError) || error.code !== "credential_missing") throw error;
    throw new RoteError(error.code, error.message, {
      hint: `rote adapter new ID ${shellQuote(source)} installs it with one; then compare that ID`,
    });
  }
}
