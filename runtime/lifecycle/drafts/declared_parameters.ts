/** What the author of a template declared of a parameter wins over what the compiler inferred. */
import { type Document, isMap, isSeq } from "yaml";
import { withFrontmatter } from "../../plays/format/edit.ts";
import type { KeptDecisions } from "../compile/demonstrations.ts";

export function withDeclaredSpecs(main: string, { declared = [], param }: KeptDecisions): string {
  function change(document: Document): void {
    const entries = document.get("parameters");
    for (const entry of isSeq(entries) ? entries.items.filter((item) => isMap(item)) : []) {
      const spec = declared.find(({ name }) => name === entry.get("name"));
      if (spec?.param_type) entry.delete("type");
      // For a literal, the default only says which value is meant. A date must not keep it.
      const isWithheld = spec && Object.hasOwn(param, spec.name) && !entry.has("default");
      for (const [key, value] of Object.entries(spec ?? {})) {
        if (isWithheld && (key === "default" || key === "required")) continue;
        entry.set(key, document.createNode(value));
      }
    }
  }
  return declared.length === 0 ? main : withFrontmatter(main, { fileName: "main.ts", change });
}
