/**
 * The values of secret parameters are sealed before anything of a run is stored. The run itself
 * works with them in clear, and whatever it stores or prints has them taken out.
 */
import { asText, type Json, type JsonObject, own } from "../base/json.ts";
import { readValue } from "../plays/format/parameters.ts";
import type { Play, PlayParameter } from "../plays/format/play.ts";
import { SEALED, SEALED_MARK } from "../query/sealed_marks.ts";
import { isDistinctive, isGivenCredential } from "../vault/detect/credential_names.ts";
import { ANY_ORIGIN } from "../vault/sealer.ts";
import type { Inputs } from "./play_scope.ts";
import type { RunSetting } from "./step_kind.ts";

const LONE_MARK = new RegExp(`^${SEALED_MARK.source}$`);
/** A secret that may be an ordinary word or number, down to the three digits of a card's code. */
const WEAK = /^[\w.-]{3,}$/;

type Setting = Pick<RunSetting, "play" | "gateway">;

/** Gives the values and words with marks, and the mark of each text that it sealed. */
export async function sealValues(
  { play, gateway: { vault } }: Setting,
  given: { values: JsonObject; words?: string[] },
): Promise<typeof given & { marks: Map<string, string> }> {
  const secrets = play.parameters.flatMap((parameter) => {
    const value = asText(own(given.values, parameter.name) ?? "");
    // A secret of the vault's is not sealed: it is redacted wherever it is stored.
    const isSealable = value !== "" && !value.includes(SEALED) &&
      isSecret(parameter, value, play) &&
      vault.namedRedactor.find(value) === undefined;
    return isSealable ? { name: parameter.name, value } : [];
  });
  const marks = await vault.sealer.marksFor(secrets, ANY_ORIGIN);
  const values = { ...given.values };
  let { words } = given;
  for (const { name, value } of secrets) {
    const mark = values[name] = marks.get(value)!;
    words = words?.map((word) =>
      word === value ? mark : word === `${name}=${value}` ? `${name}=${mark}` : word
    );
  }
  return { values, words, marks };
}

/** A credential that an API handed out stays sealed, since only a call to that API may have it. */
export async function unsealInputs(
  { play, gateway: { home, vault: { sealer } } }: Setting,
  inputs: Inputs & { words: string[] },
): Promise<Inputs & { words: string[] }> {
  const { parameters: sealed, positionals, words } = inputs;
  const clear = await sealer.unsealGiven({ parameters: sealed, positionals, words }, {
    areDeclared: play.parameters.some(({ secret }) => secret),
  });
  for (const parameter of play.parameters) {
    const [before, value] = [own(sealed, parameter.name), own(clear.parameters, parameter.name)];
    if (typeof value !== "string" || value === before) continue;
    clear.parameters[parameter.name] = readValue(parameter, value);
    const isWeak = parameter.secret && WEAK.test(value) && !isDistinctive(value);
    if (isWeak && LONE_MARK.test(asText(before ?? ""))) {
      (await import("../vault/weak_secrets.ts")).sealWhenStored(home, before as string, value);
    }
  }
  return { ...inputs, ...clear };
}

/** Code with no sandbox gets credentials in clear, so they are sealed again in what it sends back. */
export async function resealed<Sent extends Json>(sent: Sent, setting: RunSetting): Promise<Sent> {
  const { unconfined, gateway: { vault } } = setting;
  if (!unconfined || !vault.sealer.hasMetMarks) return sent;
  return (await import("../actions/process/sealed_output.ts")).sealKnownIn(sent, vault);
}

/**
 * Whether a parameter is secret. Unless the Play says so, that goes by its name, or by the name of
 * an argument that takes it, as in `password: $p`.
 */
function isSecret({ name, type, secret }: PlayParameter, value: string, { steps }: Play): boolean {
  if (secret !== undefined || type !== "string") return secret === true;
  const uses = steps.flatMap((step) =>
    Object.entries("arguments" in step ? step.arguments : "env" in step ? step.env : {})
      .flatMap(([key, template]) => template === `$${name}` ? key : [])
  );
  return [name, ...uses].some((one) => isGivenCredential(one, value));
}
