/** Publishes a released Play, or an adapter. */
import inc from "semver/functions/inc.js";
import { openAdapter } from "../../adapters/adapter.ts";
import { RoteError } from "../../base/errors.ts";
import { shellQuote } from "../../base/text.ts";
import type { RunSetting } from "../../engine/step_kind.ts";
import type { Gateway } from "../../actions/call/gateway.ts";
import { frontmatterOf, RELEASED, statusIn } from "../../lifecycle/labels.ts";
import { refuseIfEdited, wasBumpedSinceRelease } from "../../lifecycle/release/since_release.ts";
import { packAdapter, type Packed, type PackOptions, packPlay } from "../package/pack.ts";
import {
  type Coordinates,
  isRegistryName,
  isRegistryVersion,
  type PackageCard,
  type PackageKind,
  type Visibility,
} from "../protocol.ts";
import type { RegistryClient } from "./remote.ts";

const FIRST_VERSION = "0.1.0";

export interface PushRequest extends PackOptions {
  remote: RegistryClient;
  owner: string;
  /** By default a new name is public, and a known one stays as it is. */
  visibility?: Visibility;
}

export interface Pushed {
  uri: string;
  card: PackageCard;
  packed: Packed;
}

export async function pushPlay(setting: RunSetting, request: PushRequest): Promise<Pushed> {
  const { name, version = "" } = setting.play;
  const release = `rote play release ${shellQuote(name)}`;
  const isDraft = statusIn(frontmatterOf(setting.play)) !== RELEASED;
  if (isDraft || wasBumpedSinceRelease(setting.gateway.home, setting.play)) {
    const reason = isDraft ? "it is a draft" : "it has changed since its release";
    throw new RoteError("invalid_play", `cannot push ${name}: ${reason}`, { hint: release });
  }
  await refuseIfEdited(setting, "push");
  const coordinates = coordinatesOf("play", { owner: request.owner, name, version });
  const next = `rote play bump ${shellQuote(name)}, then ${release}`;
  return await send(await packPlay(setting, request), request, { coordinates, next });
}

/** With no version, it takes the next patch, unless the highest version is this very package. */
export async function pushAdapter(
  gateway: Gateway,
  { id, version: asked, ...request }: PushRequest & { id: string; version?: string },
): Promise<Pushed> {
  const adapter = await openAdapter(gateway.home, id);
  const at = (version: string) =>
    coordinatesOf("adapter", { owner: request.owner, name: adapter.id, version });
  const pack = (version: string) =>
    packAdapter(adapter, { ...request, gateway, version: at(version).version! });
  const latest = asked === undefined &&
    await request.remote.card({ ...at(FIRST_VERSION), version: undefined })
      .catch((error) => error.code === "not_found" ? undefined : Promise.reject(error));
  let packed = await pack(latest ? latest.version : asked ?? FIRST_VERSION);
  if (latest && packed.digest !== latest.distribution.digest) {
    packed = await pack(inc(latest.version, "patch")!);
  }
  const coordinates = at(packed.manifest.version!);
  return send(packed, request, { coordinates, next: "--version gives it another" });
}

function coordinatesOf(
  kind: PackageKind,
  given: { owner: string; name: string; version: string },
): Coordinates {
  const [owner, name] = [given.owner.toLowerCase(), given.name.toLowerCase()];
  const bad = [owner, name].find((word) => !isRegistryName(word));
  if (bad !== undefined) {
    throw new RoteError("usage", `${JSON.stringify(bad)} cannot be a name in a registry`, {
      hint: "use up to 64 letters, digits, '_' and '-', starting with a letter or digit",
    });
  }
  if (isRegistryVersion(given.version)) return { kind, owner, name, version: given.version };
  const message = `${name} needs a version such as 1.2.0, and has ${JSON.stringify(given.version)}`;
  throw new RoteError("usage", message);
}

async function send(
  packed: Packed,
  { remote, visibility }: PushRequest,
  { coordinates, next }: { coordinates: Coordinates; next: string },
): Promise<Pushed> {
  const card = await remote.push(coordinates, packed.bytes, visibility).catch((error) => {
    if (!(error instanceof RoteError) || error.code !== "already_exists") throw error;
    throw new RoteError(error.code, error.message, { hint: next });
  });
  return { uri: remote.uriOf(coordinates), card, packed };
}
