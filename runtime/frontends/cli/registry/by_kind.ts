/** The commands that are the same for `registry play` and `registry adapter`. */
import { clip, oneLine, shellQuote } from "../../../base/text.ts";
import { formatSections } from "../../../engine/consent/inspection_text.ts";
import { rank } from "../../../lifecycle/search/search.ts";
import { chosenRegistry } from "../../../registry/client/logins.ts";
import { addressOf } from "../../../registry/client/pull.ts";
import { RegistryClient } from "../../../registry/client/remote.ts";
import { type PackageKind, parseReference } from "../../../registry/protocol.ts";
import { command, usageError } from "../command.ts";
import { REGISTRY_FLAG } from "./flags.ts";

const MATCHES_SHOWN = 10;

const WORDS = {
  play: { noun: "Play", example: "latest-comments" },
  adapter: { noun: "adapter", example: "gitea" },
};

export function searchCommand(kind: PackageKind) {
  const { noun, example } = WORDS[kind];
  return command({
    takes: "[WORDS...]",
    summary: `Find ${noun}s in a registry; with no words, list them`,
    flags: {
      limit: { value: "N", help: `The most to show (${MATCHES_SHOWN})` },
      ...REGISTRY_FLAG,
    },
    examples: [`rote registry ${kind} search ${example}`],
    async run(words, flags, { home }) {
      const remote = await RegistryClient.open(home, chosenRegistry(home, flags.registry));
      const query = words.join(" ").trim();
      const limit = flags.limit ?? (query ? MATCHES_SHOWN : Infinity);
      const index = await remote.index(query, kind);
      const entries = index.filter(({ reference }) => parseReference(reference));
      const matches = rank(entries, query).slice(0, limit)
        .map((entry) => ({ ...entry, uri: `${remote.url}/${entry.reference}` }));
      const rows = matches.map((
        { reference, visibility, description },
      ) => [reference, visibility === "private" ? "private" : "", clip(oneLine(description), 90)]);
      return {
        data: { registry: remote.url, query, matches },
        rows,
        ifEmpty: `no ${noun} matches`,
        hints: matches[0] && [`rote registry ${kind} info ${shellQuote(matches[0].uri)}`],
      };
    },
  });
}

export function infoCommand(kind: PackageKind) {
  const { noun, example } = WORDS[kind];
  return command({
    takes: "URI",
    summary: `Show what a registry says about one ${noun}, without fetching its package`,
    flags: REGISTRY_FLAG,
    examples: [`rote registry ${kind} info acme/${example}`],
    async run([target], { registry }, { home }) {
      const address = addressOf(home, target!, { kind, registry });
      const remote = await RegistryClient.open(home, address.registry);
      const card = await remote.card(address);
      const uri = remote.uriOf({ ...address, version: oneLine(card.version) });
      const details = formatSections([
        ["about", [card.description].filter(Boolean)],
        ["visibility", [card.visibility + (card.yanked ? "; this version is yanked" : "")]],
        ["versions", [card.versions.join(" ")]],
        ["publisher", [card.publisher.key]],
        ["digest", [card.distribution.digest]],
      ]);
      const hints = kind === "play" ? [`rote play inspect ${shellQuote(uri)}`] : [];
      return { data: { ...card, uri }, text: `${uri}\n${details}`, hints };
    },
  });
}

export function yankCommand(kind: PackageKind) {
  return command({
    takes: "URI",
    summary: "Withdraw a version: only those who name it exactly still get it, with a warning",
    flags: { undo: { help: "Restore the version" }, ...REGISTRY_FLAG },
    examples: [`rote registry ${kind} yank acme/${WORDS[kind].example}@1.2.0`],
    async run([target], { undo, registry }, { home }) {
      const address = addressOf(home, target!, { kind, registry });
      if (!address.version) throw usageError(`name the version to yank, as in ${target}@1.2.0`);
      const remote = await RegistryClient.open(home, address.registry);
      const { yanked } = await remote.setYanked(address, !undo);
      const uri = remote.uriOf(address);
      return { data: { uri, yanked }, text: `${yanked ? "yanked" : "restored"} ${uri}` };
    },
  });
}
