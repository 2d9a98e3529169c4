/**
 * A Play as one shell script. The script only hands itself to `rote play run`. Its frontmatter, its
 * body and its other files are comments within it, so it runs on the same engine as any Play.
 */
import { dirname } from "node:path";
import { unlessMissing } from "../../base/errors.ts";
import { extractYaml } from "./frontmatter.ts";

type Files = Record<string, string>;

const START = 'exec rote play run "$0" "$@"';
const FILE_HEADING = "# @rote-file ";
const FILE_LINE = /^#\| ?/;
const PACKAGE_PATH = /^(main\.ts|deps\.toml|(resources|lib|vendor)(\/(?!\.\.?(\/|$))[^/\0]+)+)$/;

export function scriptOf({ "main.ts": main, ...others }: Files): string {
  const yaml = extractYaml(main!, "main.ts")!.trim().split("\n");
  const head = ["@rote-frontmatter", "---", ...yaml, "---"].map((line) => `# ${line}`.trimEnd());
  const body = main!.slice(main!.indexOf("*/") + 2).trimStart();
  const files = Object.entries({ "main.ts": body, ...others }).flatMap(([path, text]) => [
    "",
    FILE_HEADING + path,
    ...text.split("\n").map((line) => line === "" ? "#|" : `#| ${line}`),
  ]);
  return ["#!/bin/sh", ...head, START, ...files, ""].join("\n");
}

export function holdsPlay(script: string): boolean {
  return script.includes(`\n${FILE_HEADING}`);
}

/** Whether 0.3.0 exported it, as a command for each step. It then runs as the shell script that it is. */
export function isExported(script: string): boolean {
  return script.includes(`\n[ -n "\${ROTE_BROKER-}" ] || ${START}\n`);
}

/** Its main.ts has the body and no frontmatter. Throws a plain error that names the line at fault. */
export function filesIn(script: string): Files {
  if (/^[^\n]*\r/.test(script)) {
    throw new Error("it has CRLF line ends, which a shell cannot read: save it with LF");
  }
  const files = new Map<string, string[]>();
  let current: string[] | undefined;
  for (const [at, line] of script.split("\n").entries()) {
    if (line.startsWith(FILE_HEADING)) {
      const path = line.slice(FILE_HEADING.length).trimEnd();
      if (!PACKAGE_PATH.test(path) || files.has(path)) {
        throw new Error(`line ${at + 1} names ${path}, which is no further file of a Play`);
      }
      // The lines of the body keep their numbers, for messages.
      files.set(path, current = path === "main.ts" ? Array(at + 1).fill("") : []);
    } else if (current && FILE_LINE.test(line)) current.push(line.replace(FILE_LINE, ""));
    else if (!/^\s*(#|$)/.test(line) && line.trim() !== START) {
      throw new Error(
        `line ${at + 1} would never run: the script only starts the Play within it, ` +
          'whose files have "#| " before each line',
      );
    }
  }
  if (!script.includes(`\n${START}`)) throw new Error(`it lacks the line that starts it: ${START}`);
  if (!files.has("main.ts")) throw new Error(`it has no line "${FILE_HEADING}main.ts"`);
  const texts = Object.fromEntries([...files].map(([path, lines]) => [path, lines.join("\n")]));
  return { ...texts, "main.ts": `/** Unpacked from a script: edit that. */ ${texts["main.ts"]}` };
}

/** The folder is named for the script's digest, and appears whole, so runs side by side can share it. */
export function unpack(files: Files, folder: string): void {
  if (unlessMissing(() => Deno.statSync(folder))) return;
  const draft = `${folder}.${crypto.randomUUID()}.tmp`;
  try {
    for (const [path, text] of Object.entries(files)) {
      Deno.mkdirSync(dirname(`${draft}/${path}`), { recursive: true, mode: 0o700 });
      const mode = text.startsWith("#!") ? 0o755 : 0o644;
      Deno.writeTextFileSync(`${draft}/${path}`, text, { mode });
    }
    Deno.renameSync(draft, folder);
  } catch (error) {
    unlessMissing(() => Deno.removeSync(draft, { recursive: true }));
    if (!unlessMissing(() => Deno.statSync(folder))) throw error;
  }
}
