/** Joins the stages of a query as a person would write them. */
import { type PathKey, pathText, piped } from "../../query/paths.ts";
import { EVERY } from "../ir/expression.ts";

/** A query on the answer of `source`, or with none on whatever is at hand. */
export interface Printed {
  source?: number;
  code: string;
}

const PATH_STAGE = /(^|\| )(\.|\$\w+)[\w.$[\]-]*$/;

export function member(key: string, value: string): string {
  if (!/^[A-Za-z_]\w*$/.test(key)) return `${JSON.stringify(key)}: ${value}`;
  return value === `.${key}` ? key : `${key}: ${value}`;
}

/** Adds a stage. A path goes on from a path with no pipe between. */
export function andThen({ source, code }: Printed, stage: string): Printed {
  const joins = code !== "." && PATH_STAGE.test(code) && /^\.[\w[]/.test(stage) &&
    /^[\w.$[\]:-]*$/.test(stage);
  return { source, code: joins ? code + stage.replace(/^\.\[/, "[") : piped(code, stage) };
}

export function follow(start: Printed, path: PathKey[], end = ""): Printed {
  const at = path.indexOf(EVERY);
  if (at < 0) return andThen(start, end ? ".[]" : pathText(path));
  const rest = path.slice(at + 1).map((key) =>
    key === EVERY ? "[]?" : pathText([key]).replace(/^\.\[/, "[")
  ).join("");
  const list = andThen(start, pathText(path.slice(0, at)));
  return rest === "" ? list : andThen(list, `map(${rest.startsWith(".") ? rest : `.${rest}`})`);
}
