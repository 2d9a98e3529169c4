import { AUTH_FORMS } from "../../../adapters/auth.ts";
import { addAdapter } from "../../../api/adapters.ts";
import { isPlainName } from "../../../base/home.ts";
import { plural } from "../../../base/text.ts";
import { command, usageError } from "../command.ts";
import { afterInstall } from "../shared/next_steps.ts";

const SPEC_SUFFIX = /\.(json|ya?ml|graphqls?|gql)$/i;
const SAYS_NOTHING = /^(openapi|swagger|spec|schema|api|index|graphql|rest|docs?|www|v?\d+)\d*$/;

export default command({
  takes: "ID [SPEC]",
  summary:
    "Install an OpenAPI, Google Discovery or GraphQL spec, a command declaration or a catalog entry",
  flags: {
    "base-url": { value: "URL", help: "Where calls go, in place of the spec's servers" },
    auth: { value: "KIND", help: `${AUTH_FORMS}; by default what the spec declares` },
    graphql: { help: "The URL is a GraphQL endpoint, which is asked for its schema" },
    yes: { short: "y", help: "Install the catalog's entry without asking" },
  },
  examples: [
    "rote adapter new gitea https://git.example.com/swagger.v1.json --auth bearer",
    "rote adapter new open-meteo --yes",
    "rote adapter install ./billing.yaml",
  ],
  async run([first, second], { "base-url": baseUrl, auth, graphql, yes }, context) {
    const { id, spec } = second === undefined ? fromOneWord(first!) : { id: first!, spec: second };
    if (graphql && spec === undefined) {
      const hint = `rote adapter new ${id} URL --graphql`;
      throw usageError("--graphql needs the URL of the endpoint", hint);
    }
    const chosen = { base_url: baseUrl, auth };
    const source = graphql && /^https?:/i.test(spec!) ? `graphql+${spec}` : spec;
    const info = source === undefined
      ? await (await import("./catalog/install.ts"))
        .installFromCatalog({ id, chosen, approved: yes }, context)
      : await context.ask(addAdapter, { id, spec: source, baseUrl, auth });
    const place = info.base_url === null ? "" : ` at ${info.base_url}`;
    const text = `${info.id}: ${plural(info.operations, "operation")}${place}, auth ${info.auth}`;
    return { data: info, text, ...afterInstall(info) };
  },
});

/** One word is a catalog's id, or a spec that the adapter is named after. */
function fromOneWord(word: string): { id: string; spec?: string } {
  const id = word.replace(/^adapter\//, "");
  if (!id.includes("/") && !SPEC_SUFFIX.test(id)) return { id };
  const url = /^https?:/i.test(word) ? URL.parse(word) : null;
  const file = (url?.pathname ?? word).split("/").findLast(Boolean) ?? "";
  const stem = file.replace(SPEC_SUFFIX, "").toLowerCase().split(".");
  const names = [...stem, ...url?.hostname.split(".").slice(0, -1).toReversed() ?? []]
    .map((name) => name.replace(/[^\w-]+/g, "-"))
    .filter(isPlainName);
  const name = names.find((name) => !SAYS_NOTHING.test(name)) ?? names[0];
  if (name !== undefined) return { id: name, spec: word };
  throw usageError("cannot make an adapter's name from that spec", "rote adapter new ID SPEC");
}
