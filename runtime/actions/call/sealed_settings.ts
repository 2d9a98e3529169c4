/** Seals the keys in an adapter's settings: in its spec's address, its headers and its server's variables. */
import type { Settings } from "../../adapters/adapter.ts";
import { keysIn } from "../../adapters/url_keys.ts";
import { mapValues } from "../../base/json.ts";
import { SEALED } from "../../query/sealed_marks.ts";
import type { Sealer } from "../../vault/sealer.ts";
import { isKey, looksSecret } from "../../vault/detect/secret_settings.ts";

export async function sealSettings<Chosen extends Partial<Settings>>(
  chosen: Chosen,
  { sealer, adapter }: { sealer: Sealer; adapter: string },
): Promise<Chosen> {
  const { spec, headers, launch } = chosen;
  const sealMembers = async (members: Record<string, string>, isSecret: typeof isKey) => {
    const found = Object.entries(members).flatMap(([name, value]) =>
      !value.includes(SEALED) && isSecret(name, value) ? { name, value } : []
    );
    const marks = await sealer.marksFor(found, ownerOf(adapter));
    return mapValues(members, (value) => marks.get(value) ?? value);
  };
  return {
    ...chosen,
    ...spec && { spec: await sealAddress(spec, sealer) },
    ...headers && { headers: await sealMembers(headers, isKey) },
    ...launch && { launch: { ...launch, env: await sealMembers(launch.env, looksSecret) } },
  };
}

/** The address and the settings as they are needed to reach the service. */
export async function unsealSettings(
  { address, settings }: { address: string; settings: Settings },
  { sealer, adapter }: { sealer: Sealer; adapter: string },
): Promise<{ address: string; settings: Settings }> {
  const label = `the adapter ${adapter}`;
  const { headers, launch } = settings;
  const members = { headers, env: launch?.env ?? {} };
  const { value } = await sealer.unseal(members, { origin: ownerOf(adapter), label });
  const marked = address.replace(/(\[sealed:[\w.-]+)%23/g, "$1#");
  return {
    address: (await sealer.unseal(marked, { origin: originIn(address), label })).value,
    settings: {
      ...settings,
      headers: value.headers,
      launch: launch && { ...launch, env: value.env },
    },
  };
}

async function sealAddress(address: string, sealer: Sealer): Promise<string> {
  const keys = keysIn(address);
  if (keys.length === 0) return address;
  const marks = await sealer.marksFor(keys, originIn(address)!);
  // In an address the # of a mark would start a fragment.
  return address.replace(
    /(?<=\/)[^/?#]+(?=[/?#]|$)|(?<=[?&][^=&]*=)[^&#]+/g,
    (part) => marks.get(part)?.replace("#", "%23") ?? part,
  );
}

function originIn(address: string): string | undefined {
  return URL.parse(address.replace(/^\w+\+/, ""))?.origin;
}

/** A made-up origin for an adapter's sealed settings, so that no reference can send them out. */
function ownerOf(adapter: string): string {
  return `the settings of ${adapter}`;
}
