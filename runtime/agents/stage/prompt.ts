/** What an agent is told. It never hears of its model, its limits, its gates or where the record is. */
import { listOf } from "../../base/text.ts";
import type { Brief, StageContext } from "./brief.ts";
import type { LocalContext } from "./local_context.ts";

export interface Prompt {
  system: string;
  task: string;
}

const SLOTS: Record<string, string> = {
  PWD: "the working directory, whose files outlast you",
  INPUT: "a folder with what you were given",
  OUTPUT: "the one file that is passed on",
  TMP: "for files that you need only for now",
  SKILLS: "a folder for each skill",
  SUBFLOWS: "a folder for each subflow that you have called",
};

export function promptOf({ brief, directories }: StageContext, local: LocalContext): Prompt {
  const { context, subflows, agent } = brief;
  const slots = Object.entries(directories.slots)
    .map(([name, path]) => `$${name} (${path}): ${brief.slots[name]?.description ?? SLOTS[name]}`);
  const flows = subflows.map(({ name, description }) => `${name}: ${description}`);
  const items = brief.checklist.map((item, at) => `item ${at + 1}: ${item}`);
  const skills = local.skills.map(({ name, description }) =>
    `$SKILLS/${name}/SKILL.md: ${description}`
  );
  return {
    system: paragraphs([
      context.outer,
      local.text,
      context.inner,
      "You do one stage of a larger piece of work, and nobody can answer questions. When you stop, your work is checked.",
      list("These variables are set in your shell:", slots),
      list("Read a skill before you do what it describes:", skills),
      list("You can hand work to these subflows:", flows),
      roteGuide(brief),
      "command" in agent &&
      list("These commands tell the run about your work:", commandsFor(brief)),
    ]),
    task: paragraphs([
      brief.task,
      list("$INPUT holds:", directories.inputNames()),
      list("Mark each of these as done or skipped, with your evidence:", items),
      endOf(brief),
    ]),
  };
}

export function questionOf({ question, agent }: Brief): string {
  const how = "command" in agent
    ? "Answer with `rote stage continue REASON` for another round, or `rote stage stop REASON`."
    : "Answer with the tool continue: continue for another round, or stop.";
  const lead = "The output in $OUTPUT is accepted, and must stay as it is. One question remains:";
  return paragraphs([lead, question, how]);
}

export function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.map((part) => part && part.trim()).filter(Boolean).join("\n\n");
}

function list(heading: string, items: string[]): string | false {
  return items.length > 0 && [heading, ...items].join("\n- ");
}

function endOf({ alternatives, schema }: Brief): string {
  if (alternatives) return `Use select to choose ${listOf(alternatives, "or")}, and then stop.`;
  if (!schema) return "Write your result to the file $OUTPUT, and then stop.";
  const form = schema.kind === "json"
    ? "JSON that fits this schema"
    : "Markdown after this template, with the same keys in its frontmatter";
  return `Write your result to the file $OUTPUT, and then stop. It must be ${form}:\n\n${schema.text}`;
}

function roteGuide({ declared: { adapters, writes, plays } }: Brief): string | false {
  if (adapters.length + plays.length === 0) return false;
  const ids = listOf(adapters, "or");
  const writing = listOf(writes.map(({ adapter, operation }) => `${adapter} ${operation}`), "and");
  const calling = [
    `\`rote ID_probe WORDS\` finds operations, and \`rote ID_call OPERATION 'JSON'\` calls one. ID is ${ids}.`,
    writing
      ? `Of operations that write, you may call ${writing}.`
      : "You may call only operations that read.",
  ];
  return list("In your shell, `rote` keeps each response as @N:", [
    ...adapters.length > 0 ? calling : [],
    ...plays.length > 0 ? [`\`rote play run NAME KEY=VALUE\` runs ${listOf(plays, "or")}.`] : [],
    "`rote @N 'JQ'` queries a response. If a query gives your result, end with `rote @N 'JQ' > \"$OUTPUT\"`.",
    'In arguments, refer to values and do not paste them: "@2{.id}" reads a response, and "$name" a variable. `rote ls` lists both, your inputs included.',
  ]);
}

function commandsFor({ checklist, alternatives, subflows }: Brief): string[] {
  return [
    checklist.length > 0 && "rote stage mark ITEM done|skipped EVIDENCE [--reason TEXT]",
    alternatives && "rote stage select NAME REASON",
    subflows.length > 0 && "rote stage subflow FLOW INPUT, which waits for its output",
    "rote stage refuse REASON, if the task cannot or should not be done",
    "rote stage fault REASON, if your tools are broken",
  ].filter((line) => typeof line === "string");
}
