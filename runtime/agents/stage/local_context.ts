/** What a working directory says to agents: its AGENTS.md, and its skills. */
import { dirname } from "node:path";
import { orUndefined } from "../../base/errors.ts";
import { shellQuote } from "../../base/text.ts";
import { shownText } from "../../base/utf8.ts";
import { realPathOf } from "../../sandbox/paths.ts";
import type { Skill } from "../assemblies/format/assembly.ts";
import { readSkills } from "../assemblies/format/documents.ts";
import { headAndTail } from "../endings.ts";
import type { Brief } from "./brief.ts";

const DOCUMENT_BYTES = 100_000;

/** `skills` are all that the stage gets, its own included. */
export type LocalContext = { text?: string; skills: Skill[] };

export async function localContext(
  { sandbox, options, skills: own }: Brief,
  warn: (message: string) => void,
): Promise<LocalContext> {
  const [mode, { folder }] = [options["local-context"].value, sandbox.plan];
  if (mode === "ignore") return { skills: own };
  const document = ["AGENTS.md", "CLAUDE.md"].find((name) =>
    orUndefined(() => Deno.statSync(`${folder}/${name}`).isFile)
  );
  const found = [".claude/skills", "skills"].flatMap((name) => readSkills(`${folder}/${name}`))
    .filter(({ path }) => {
      // rote reads and copies a skill itself, so a link must not lead it past the sandbox.
      const isShown = sandbox.shows(path) && sandbox.shows(`${path}/SKILL.md`);
      if (!isShown) {
        const real = shellQuote(dirname(realPathOf(`${path}/SKILL.md`) ?? path));
        warn(`the sandbox hides the skill ${path}; --allow-read=${real} shows it`);
      }
      return isShown;
    });
  if (mode === "announce") {
    const skills = found.map(({ path }) => `the skill ${path.slice(folder.length + 1)}`);
    const names = [document, ...skills].filter(Boolean).join(", ");
    return { skills: own, text: names ? `The working directory has ${names}.` : undefined };
  }
  const skills = [...new Map([...found, ...own].map((skill) => [skill.name, skill])).values()];
  if (!document) return { skills };
  const text = headAndTail(shownText(await sandbox.readFile(document)), DOCUMENT_BYTES);
  return { skills, text: `The working directory's ${document} says:\n\n${text}` };
}
