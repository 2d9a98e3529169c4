/** Seals the credentials that the user types outside a call: as variables, and in a command line. */
import type { Home } from "../base/home.ts";
import { type JsonObject, stringifyJson } from "../base/json.ts";
import { SEALED } from "../query/sealed_marks.ts";
import {
  credentialsInInput,
  credentialsInVariable,
  credentialsInWord,
} from "./detect/command_credentials.ts";
import { isGivenCredential, isOnRecord } from "./detect/credential_names.ts";
import { credentialsInText, findCredentials } from "./detect/find_credentials.ts";
import type { PlacedCredential } from "./detect/find_credentials.ts";
import { withMarks } from "./sealed_text.ts";
import { ANY_ORIGIN } from "./sealer.ts";
import { type OpenVault, refuseKnown, Vault } from "./vault.ts";

const REFERENCE = /\$[A-Za-z_{(]|@\d+\{/;

/**
 * Seals the credentials among variables or parameters, and throws if one holds a secret of the
 * vault's. `declared` says which parameters are marked as secret, or as not.
 */
export async function sealVariables(
  home: Home,
  values: JsonObject,
  declared?: { name: string; secret?: boolean }[],
): Promise<JsonObject> {
  const { sealer, namedRedactor } = await new Vault(home).open();
  const what = declared ? "a parameter" : "a variable";
  refuseKnown(stringifyJson(values), { redactor: namedRedactor, what });
  const secretOf = (name: string) => declared?.find((one) => one.name === name)?.secret;
  const context = {
    isSecret: (name: string) => secretOf(name) === true,
    isPlain: (name: string) => secretOf(name) === false,
  };
  const found = findCredentials(values, context).filter(({ name, value }) =>
    values[name] !== value || secretOf(name) || isGivenCredential(name, value) ||
    credentialsInText(value).length > 0
  );
  return (await sealer.seal(values, ANY_ORIGIN, found)).value;
}

type Command = {
  argv: string[];
  env: Record<string, string>;
  stdin?: { from: string } | { file: string };
};

/** Seals the credentials in a command. `isPublic` says if a value is stored in clear already. */
export async function sealCommand(
  { sealer, namedRedactor }: OpenVault,
  { argv, env, stdin }: Command,
  isPublic: (value: string) => boolean,
): Promise<Command> {
  const sealed = async (text: string, places: PlacedCredential[]) => {
    const found = places.filter((one) =>
      !REFERENCE.test(one.value) && !one.value.includes(SEALED) &&
      namedRedactor.find(one.value) === undefined && !isOnRecord(one, isPublic)
    );
    return withMarks(text, found, await sealer.marksFor(found, ANY_ORIGIN));
  };
  const command: Command = { argv: [], env: {} };
  for (const [at, word] of argv.entries()) {
    command.argv.push(await sealed(word, credentialsInWord(word, argv.slice(0, at))));
  }
  for (const [name, value] of Object.entries(env)) {
    command.env[name] = await sealed(value, credentialsInVariable(name, value));
  }
  if (stdin && "from" in stdin) {
    command.stdin = { from: await sealed(stdin.from, credentialsInInput(stdin.from, argv)) };
  }
  return (await sealer.seal(command, ANY_ORIGIN)).value;
}
