/** Finds browser work that leaned on a login which the Play would not have. */
import type { BrowserRecord, Response } from "../../workspace/trace.ts";
import type { HealthFinding } from "../health.ts";

type Browsing = Response & BrowserRecord;

export function undeclaredLogins(responses: Response[]): HealthFinding[] {
  const all = responses.filter((one) => one.kind === "browser");
  return [...Map.groupBy(all, ({ session }) => session).values()].flatMap(findingsIn);
}

function findingsIn(session: Browsing[]): HealthFinding[] {
  const kept = session.filter(({ skipped, status }) => !skipped && status === "completed");
  const [first, last] = [kept[0], kept.at(-1)];
  if (!first || first.profile !== undefined) return [];
  const save =
    "rote browse profile save NAME, then skip what came before it and go on with rote browse URL";
  const finding = (
    ids: number[],
    message: string,
    way_out: string,
    blocks = false,
  ) => [{ kind: "undeclared" as const, ids, message, way_out, blocks }];
  const signsIn = ({ arguments: given }: Browsing) => given.secret !== undefined;
  const login = session.findLast((one) =>
    signsIn(one) && one.id < last!.id && one.status === "completed"
  );
  if (login?.skipped && !kept.some(signsIn)) {
    const { id } = kept.find((one) => one.id > login.id)!;
    const message = `@${id} leaned on the login of @${login.id}, which is skipped`;
    const way_out = `rote skip --undo @${login.id} and the rest of that login; or ${save}`;
    return finding([id, login.id], message, way_out, true);
  }
  if (first.headed) {
    const message = `@${first.id} was in a window, where a login by hand leaves no trace`;
    return finding([first.id], message, save);
  }
  const setter = session.find((one) => one.skipped && one.setsCookies && one.id < last!.id);
  if (!setter) return [];
  const { id } = kept.find((one) => one.id > setter.id)!;
  const message =
    `@${id} had the cookies of @${setter.id}, which is skipped and may have been a login`;
  return finding([id, setter.id], message, `rote skip --undo @${setter.id}; or ${save}`);
}
