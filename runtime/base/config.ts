import { reasonOf, RoteError, unlessMissing } from "./errors.ts";
import type { Home } from "./home.ts";
import { isObject } from "./json.ts";
import { savedText } from "./utf8.ts";

/** Which changes to a pinned operation a run tolerates. */
export type DriftAllowance = "none" | "compatible";

const DEFAULTS = {
  allow_drift: "none" as DriftAllowance,
  /** How long a spec that was checked at its source is trusted without asking again. */
  contract_ttl: 0,
  confirm_ttl: 600,
  request_timeout: 60,
  query_timeout: 60,
  body_timeout: 120,
  body_memory: 2048,
  /** The name or path of the browser. If it is empty, the usual names are tried. */
  browser: "",
  browser_sandbox: true,
  browser_timeout: 30,
  temporal_namespace: "default",
  temporal_shared: "",
  /** TLS is on anyway if temporal_ca, temporal_cert or temporal_credential is set. */
  temporal_tls: false,
  temporal_ca: "",
  temporal_cert: "",
  temporal_key: "",
  temporal_credential: "",
};

/** The largest number that a setting may be: a timer of a few more seconds would overflow. */
const LARGEST = 2_000_000;

const LEAST_MIB = 64;

/** The settings of config.jsonc: `body_memory` in MiB, and all other numbers in seconds. */
export type Config = typeof DEFAULTS;

export async function readConfig(home: Home): Promise<Config> {
  const path = home.path("config.jsonc");
  const bytes = unlessMissing(() => Deno.readFileSync(path));
  if (!bytes) return DEFAULTS;
  const invalid = (reason: string) =>
    new RoteError("invalid_config", `cannot read ${path}: ${reason}`);
  const { default: stripComments } = await import("strip-json-comments");
  let settings: unknown;
  try {
    const text = stripComments(savedText(bytes), { trailingCommas: true });
    settings = JSON.parse(text.trim() === "" ? "{}" : text);
  } catch (error) {
    throw invalid(reasonOf(error));
  }
  if (!isObject(settings)) throw invalid("it must hold one object");
  for (const [key, value] of Object.entries(settings)) {
    if (!Object.hasOwn(DEFAULTS, key)) {
      const { didYouMean } = await import("./nearest.ts");
      throw invalid(`"${key}" is not a setting${didYouMean(key, Object.keys(DEFAULTS))}`);
    }
    const rule = brokenRule(key, value);
    if (rule) throw invalid(`"${key}" must be ${rule}`);
  }
  return { ...DEFAULTS, ...settings };
}

export function isDriftAllowance(value: unknown): value is DriftAllowance {
  return value === "none" || value === "compatible";
}

function brokenRule(key: string, value: unknown): string | undefined {
  if (key === "allow_drift") return isDriftAllowance(value) ? undefined : '"none" or "compatible"';
  if (key === "browser") {
    return typeof value === "string" ? undefined : "the name or path of a program";
  }
  const type = typeof DEFAULTS[key as keyof Config];
  if (type === "boolean") return typeof value === "boolean" ? undefined : "true or false";
  if (type === "string") return typeof value === "string" ? undefined : "text";
  const [unit, least] = key === "body_memory" ? ["MiB", LEAST_MIB] : ["seconds", 0];
  const fits = typeof value === "number" && value >= least && value <= LARGEST;
  return fits ? undefined : `a number of ${unit} from ${least} to ${LARGEST}`;
}
