import { listAdapters, openAdapter, removeAdapter } from "../../adapters/adapter.ts";
import { AUTH_FORMS } from "../../adapters/auth.ts";
import { SETTINGS } from "../../adapters/settings.ts";
import { RoteError } from "../../base/errors.ts";
import { isPlainName } from "../../base/home.ts";
import { plural } from "../../base/text.ts";
import {
  type AdapterInfo,
  adapterInfo,
  addAdapter,
  configureAdapter,
  refreshAdapter,
} from "../../adapter_admin/manage.ts";
import { settingText } from "./catalog.ts";
import { endSessionsOf } from "../../daemon/client.ts";
import { command } from "./command.ts";
import { table } from "../../base/format.ts";
import { afterInstall, lacksCredential } from "./next_steps.ts";

const SPEC_SUFFIX = /\.(json|ya?ml|graphqls?|gql)$/i;
const SAYS_NOTHING = /^(openapi|swagger|spec|schema|api|index|graphql|rest|docs?|www|v?\d+)\d*$/;

export const commands = [
  command({
    name: "adapter new",
    aliases: ["adapter install"],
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
    async run([first, second], flags, context) {
      const { id, spec } = second === undefined
        ? fromOneWord(first!)
        : { id: first!, spec: second };
      if (flags.graphql && spec === undefined) {
        throw new RoteError("usage", "--graphql needs the URL of the endpoint", {
          hint: `rote adapter new ${id} URL --graphql`,
        });
      }
      const settings = { base_url: flags["base-url"], auth: flags.auth };
      const source = flags.graphql && /^https?:/i.test(spec!) ? `graphql+${spec}` : spec;
      const info: AdapterInfo & { note?: string } = source === undefined
        ? await (await import("./catalog_install.ts"))
          .installFromCatalog({ id, chosen: settings, approved: flags.yes }, context)
        : await addAdapter(context.home, { id, spec: source, settings }, context.warn);
      const place = info.base_url === null ? "" : ` at ${info.base_url}`;
      return {
        data: info,
        text: `${info.id}: ${plural(info.operations, "operation")}${place}, auth ${info.auth}`,
        ...afterInstall(info),
      };
    },
  }),
  command({
    name: "adapter list",
    summary: "List the installed adapters",
    examples: ["rote adapter list"],
    run(_words, _flags, { home }) {
      const adapters = listAdapters(home).map((adapter) => adapterInfo(home, adapter));
      const rows = adapters.map((info) => [
        info.id,
        plural(info.operations, "operation"),
        info.base_url ?? "no base URL",
        lacksCredential(info) ? "no credential" : "",
      ]);
      if (rows.length > 0) return { data: { adapters }, text: table(rows) };
      return {
        data: { adapters },
        text: "no adapters",
        hints: ["rote adapter catalog search", "rote help adapter new"],
      };
    },
  }),
  command({
    name: "adapter info",
    takes: "ID",
    summary: "Show an adapter's API and settings",
    examples: ["rote adapter info gitea"],
    async run([id], _flags, { home }) {
      const info = adapterInfo(home, await openAdapter(home, id!));
      const rows = Object.entries(info).map(([key, value]) => [key, settingText(value)]);
      return { data: info, text: table(rows.filter(([, text]) => text !== "")) };
    },
  }),
  command({
    name: "adapter keys",
    takes: "ID",
    summary: "List the settings that adapter set can change",
    examples: ["rote adapter keys gitea"],
    async run([id], _flags, { home }) {
      const info = adapterInfo(home, await openAdapter(home, id!));
      const keys = Object.entries(SETTINGS)
        .map(([key, { help }]) => ({ key, value: info[key as keyof typeof SETTINGS], help }));
      const text = keys.map(({ key, value, help }) => `${key} = ${settingText(value)}\n  ${help}`)
        .join(
          "\n",
        );
      return { data: { keys }, text };
    },
  }),
  command({
    name: "adapter set",
    takes: "ID KEY VALUE",
    summary: "Change a setting; fingerprints stay the same",
    flags: {
      "move-credential": { help: "Let the credential follow the adapter to another origin" },
    },
    examples: [
      "rote adapter set gitea write_guard audit",
      "rote adapter set gitea base_url https://new.example.com/api/v1 --move-credential",
    ],
    async run([id, key, value], flags, { home, warn }) {
      const request = {
        id: id!,
        settings: { [key!]: value! },
        moveCredential: flags["move-credential"],
      };
      const info = await configureAdapter(home, request, warn);
      return { data: info, text: `${info.id}: ${key} is set` };
    },
  }),
  command({
    name: "adapter refresh",
    takes: "ID",
    summary: "Read the spec from its source again, and index it if it has changed",
    examples: ["rote adapter refresh gitea"],
    async run([id], _flags, { home, warn }) {
      const info = await refreshAdapter(home, id!, warn);
      const state = info.changed ? "changed" : "unchanged";
      return { data: info, text: `${info.id}: ${plural(info.operations, "operation")}, ${state}` };
    },
  }),
  command({
    name: "adapter remove",
    takes: "ID",
    summary: "Remove an adapter; its credential stays in the vault",
    flags: { yes: { short: "y", help: "Accepted for scripts; the command asks nothing" } },
    examples: ["rote adapter remove gitea"],
    async run([id], _flags, { home }) {
      const adapter = await openAdapter(home, id!);
      const info = adapterInfo(home, adapter);
      removeAdapter(home, adapter);
      if (info.protocol === "mcp") await endSessionsOf(home, info.id);
      return {
        data: { id: info.id },
        text: `removed ${info.id}`,
        hints: info.credential_set ? [`rote token remove ${info.credential}`] : [],
      };
    },
  }),
];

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
  throw new RoteError("usage", "cannot make an adapter's name from that spec", {
    hint: "rote adapter new ID SPEC",
  });
}
