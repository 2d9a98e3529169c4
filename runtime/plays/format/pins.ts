/** The fingerprints that a Play's calls must match. */
import { canonicalJson, isJsonText, objectAt, own, parseJson } from "../../base/json.ts";
import type { Pin } from "../../actions/call/drift.ts";
import { CONTRACTS_FILE, endpointOf, type Play } from "./play.ts";
import type { PlayStore } from "../library/store.ts";

type Subject = { adapter: string; operation: string };

/** This machine's pin, from a first run or from `play bless`, else the one in the frontmatter. */
export function pinOf(play: Play, subject: Subject, store: PlayStore): Pin | undefined {
  const local = store.pin({ digest: play.digest, ...subject });
  if (local) return { fingerprint: local.fingerprint, contract: () => local.contract };
  const fingerprint = writtenPin(play, subject);
  if (!fingerprint) return undefined;
  const contract = () => keptContract(play, fingerprint) ?? store.contract(fingerprint);
  return { fingerprint, contract };
}

/** The fingerprint in the frontmatter. */
export function writtenPin(play: Play, { adapter, operation }: Subject): string | undefined {
  return own(own(play.pins, endpointOf(adapter)) ?? {}, operation);
}

function keptContract(play: Play, fingerprint: string): string | undefined {
  if (!play.files.includes(CONTRACTS_FILE)) return undefined;
  const text = new TextDecoder().decode(Deno.readFileSync(`${play.folder}/${CONTRACTS_FILE}`));
  const contract = isJsonText(text) ? own(objectAt(parseJson(text)), fingerprint) : undefined;
  return contract === undefined ? undefined : canonicalJson(contract);
}
