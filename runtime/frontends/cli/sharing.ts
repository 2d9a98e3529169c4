/** Pushing, pulling and finding Plays and adapters in a registry. */
import { openPlay } from "../../api/wiring.ts";
import { RoteError } from "../../base/errors.ts";
import { table } from "../../base/format.ts";
import { clip, oneLine, plural, shellQuote } from "../../base/text.ts";
import { textOf } from "../../engine/consent/inspection_text.ts";
import { Gateway } from "../../actions/call/gateway.ts";
import { rank } from "../../lifecycle/search/search.ts";
import { loadPlay } from "../../plays/library/load.ts";
import { listPull, placeOf, uriOf } from "../../plays/library/pulls.ts";
import { chosenRegistry } from "../../registry/client/logins.ts";
import { addressOf, pullPlay } from "../../registry/client/pull.ts";
import type { Pushed, PushRequest } from "../../registry/client/push.ts";
import { Remote } from "../../registry/client/remote.ts";
import { type Kind, parseReference } from "../../registry/protocol.ts";
import { type Command, command, type Context, type FlagValues, type Outcome } from "./command.ts";
import { wholeNumber } from "./input.ts";
import { afterInstall } from "./next_steps.ts";
import { PACK_FLAGS, packageData, packageText } from "./packing.ts";
import { choicesOf, NAME_FLAGS } from "./play_flags.ts";
import { askYesOrNo } from "./prompts.ts";
import { REGISTRY_FLAG } from "./registry_account.ts";

const MATCHES_SHOWN = 10;
const PUSH_FLAGS = {
  private: { help: "Only its owner's tokens can see it, in all its versions" },
  public: { help: "Anyone can, as with a new name" },
  ...PACK_FLAGS,
  ...REGISTRY_FLAG,
} as const;

const pushing = () => import("../../registry/client/push.ts");

export const commands = [
  command({
    name: "registry play push",
    aliases: ["registry flow push", "registry push"],
    takes: "PLAY OWNER",
    summary: "Pack a released Play and publish it; a version never changes",
    flags: { ...PUSH_FLAGS, adapter: NAME_FLAGS.adapter },
    examples: ["rote registry play push latest-comments acme --private"],
    async run([target, owner], flags, { home, warn }) {
      const request = await requestOf(owner!, flags, home);
      const setting = await openPlay(home, target!, { ...choicesOf(flags), warn });
      await using _gateway = setting.gateway;
      return pushOutcome(await (await pushing()).pushPlay(setting, request));
    },
  }),
  command({
    name: "registry play pull",
    aliases: ["registry flow pull", "registry pull"],
    takes: "URI",
    summary: "Fetch and verify a Play, so that searches find it; its first run asks for consent",
    flags: REGISTRY_FLAG,
    examples: ["rote registry play pull acme/latest-comments@1.2.0"],
    async run([target], { registry }, { home, warn }) {
      const pull = await pullPlay(home, addressOf(home, target!, { kind: "play", registry }), {
        warn,
      });
      const { entry: path, package: around } = await loadPlay(home, home.path(placeOf(pull)));
      listPull(home, pull.digest);
      const [uri, { name, version, digest }] = [uriOf(pull), pull];
      return {
        data: { uri, name, version, digest, key: around!.manifest.key, path },
        text: `pulled ${uri}\n${digest}`,
        hints: [`rote play inspect ${shellQuote(uri)}`],
      };
    },
  }),
  ...commonCommands("play"),
  command({
    name: "registry adapter push",
    takes: "ID OWNER",
    summary: "Publish what it takes to create an adapter, and never its credential",
    flags: {
      version: { value: "VERSION", help: "By default the next patch, if it has changed" },
      ...PUSH_FLAGS,
    },
    examples: ["rote registry adapter push gitea acme"],
    async run([id, owner], flags, { home, warn }) {
      const request = await requestOf(owner!, flags, home);
      await using gateway = await Gateway.open(home, { warn });
      return pushOutcome(
        await (await pushing()).pushAdapter(gateway, {
          ...request,
          id: id!,
          version: flags.version,
        }),
      );
    },
  }),
  command({
    name: "registry adapter pull",
    takes: "URI",
    summary: "Create an adapter from a registry; none that is installed is changed",
    flags: {
      as: { value: "ID", help: "Its name here" },
      "base-url": { value: "URL", help: "Use my own instance of the API, and its spec" },
      yes: { short: "y", help: "Approve its host and its spec" },
      ...REGISTRY_FLAG,
    },
    examples: ["rote registry adapter pull acme/gitea --base-url https://git.example.org"],
    async run([target], { as: id, "base-url": baseUrl, yes, registry }, { home, warn, json }) {
      const info = await (await import("../../registry/client/pull_adapter.ts")).pullAdapter(home, {
        address: addressOf(home, target!, { kind: "adapter", registry }),
        id,
        baseUrl,
        approve: (question) => yes || (!json && askYesOrNo(`${question}\nCreate it?`)),
        warn,
      });
      const text = `${info.id}: ${
        plural(info.operations, "operation")
      } at ${info.base_url}, auth ${info.auth}`;
      return { data: info, text, ...afterInstall(info) };
    },
  }),
  ...commonCommands("adapter"),
];

function commonCommands(kind: Kind): Command[] {
  const [noun, example] = kind === "play" ? ["Play", "latest-comments"] : ["adapter", "gitea"];
  const named = (verb: string) => ({
    name: `registry ${kind} ${verb}`,
    aliases: kind === "play" ? [`registry flow ${verb}`, `registry ${verb}`] : undefined,
  });
  return [
    command({
      ...named("search"),
      takes: "[WORDS...]",
      summary: `Find ${noun}s in a registry; with no words, list them`,
      flags: {
        limit: { value: "N", help: `The most to show (${MATCHES_SHOWN})` },
        ...REGISTRY_FLAG,
      },
      examples: [`rote registry ${kind} search ${example}`],
      async run(words, flags, { home }) {
        const remote = await Remote.open(home, chosenRegistry(home, flags.registry));
        const query = words.join(" ").trim();
        const limit = wholeNumber("limit", flags.limit) ?? (query ? MATCHES_SHOWN : Infinity);
        const entries = (await remote.index(query, kind)).filter(({ reference }) =>
          parseReference(reference)
        );
        const matches = rank(entries, query).slice(0, limit)
          .map((entry) => ({ ...entry, uri: `${remote.url}/${entry.reference}` }));
        const rows = matches.map((
          one,
        ) => [
          one.reference,
          one.visibility === "private" ? "private" : "",
          clip(oneLine(one.description), 90),
        ]);
        return {
          data: { registry: remote.url, query, matches },
          text: table(rows) || `no ${noun} matches`,
          hints: matches.slice(0, 1).map(({ uri }) =>
            `rote registry ${kind} info ${shellQuote(uri)}`
          ),
        };
      },
    }),
    command({
      ...named("info"),
      takes: "URI",
      summary: `Show what a registry says of a${
        kind === "play" ? "" : "n"
      } ${noun}, and fetch no package`,
      flags: REGISTRY_FLAG,
      examples: [`rote registry ${kind} info acme/${example}`],
      async run([target], { registry }, { home }) {
        const address = addressOf(home, target!, { kind, registry });
        const remote = await Remote.open(home, address.registry);
        const card = await remote.card(address);
        const uri = remote.uriOf({ ...address, version: oneLine(card.version) });
        const details = textOf([
          ["about", [card.description].filter(Boolean)],
          ["visibility", [card.visibility + (card.yanked ? "; this version is yanked" : "")]],
          ["versions", [card.versions.join(" ")]],
          ["publisher", [card.publisher.key]],
          ["digest", [card.distribution.digest]],
        ]);
        return {
          data: { ...card, uri },
          text: `${uri}\n${details}`,
          hints: kind === "play" ? [`rote play inspect ${shellQuote(uri)}`] : [],
        };
      },
    }),
    command({
      ...named("yank"),
      takes: "URI",
      summary: "Withdraw a version: only those who name it exactly still get it, with a warning",
      flags: { undo: { help: "Bring it back" }, ...REGISTRY_FLAG },
      examples: [`rote registry ${kind} yank acme/${example}@1.2.0`],
      async run([target], { undo, registry }, { home }) {
        const address = addressOf(home, target!, { kind, registry });
        if (!address.version) {
          throw new RoteError("usage", `name the version to yank, as in ${target}@1.2.0`);
        }
        const remote = await Remote.open(home, address.registry);
        const { yanked } = await remote.setYanked(address, !undo);
        const uri = remote.uriOf(address);
        return { data: { uri, yanked }, text: `${yanked ? "yanked" : "restored"} ${uri}` };
      },
    }),
  ];
}

async function requestOf(
  owner: string,
  flags: FlagValues<typeof PUSH_FLAGS>,
  home: Context["home"],
): Promise<PushRequest> {
  if (flags.private && flags.public) {
    throw new RoteError("usage", "--private and --public exclude each other");
  }
  const visibility = flags.private ? "private" : flags.public ? "public" : undefined;
  const remote = await Remote.open(home, chosenRegistry(home, flags.registry));
  return { remote, owner, visibility, notKeys: flags["not-a-key"] };
}

function pushOutcome({ uri, card: { visibility }, packed }: Pushed): Outcome {
  return {
    data: { uri, visibility, ...packageData(packed) },
    text: `${uri} is ${oneLine(visibility)}\n${packageText(packed)}`,
  };
}
