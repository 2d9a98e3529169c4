/** What a browser action prints. */
import type { BrowseResult } from "../../../actions/browser/recording.ts";
import { pageOutline } from "../../../actions/browser/snapshot/find.ts";
import { stringifyJson } from "../../../base/json.ts";
import { clip, oneLine } from "../../../base/text.ts";
import type { Context, Outcome } from "../command.ts";

export function pageOutcome(browsed: BrowseResult, { warn }: Context): Outcome {
  const { id, page, added, warning, browserState, error } = browsed;
  if (!page) return { data: { id, status: "failed" }, text: `@${id} failed`, error };
  if (warning) warn(`${warning}; rote browse wait TEXT waits for what it will show`);
  if (browserState?.locators?.length === 0) {
    warn(
      "nothing tells this element from others of its role and name, so a Play could not find it",
    );
  }
  const { op, url, title, status: http_status, result, file, dialogs } = page;
  const isAside = op === "screenshot" || op === "code";
  const outline = isAside && !error ? [] : pageOutline(page, added);
  const changes = outline.length > 0 ? "new or changed:" : "nothing new on the page";
  const lines = [
    ...dialogs?.map((message) => `dialog: ${message}`) ?? [],
    ...op === "code" && !error ? [`result: ${clip(stringifyJson(result), 1000)}`] : [],
    ...file ? [file] : [],
    ...added && !isAside ? [changes] : [],
    ...outline,
  ];
  const head = `@${id} ${clip(oneLine(title), 80) || "untitled"}, ${clip(url, 160)}`;
  const status = error ? "failed" : "completed";
  const part = page.elements.some(({ role }) => role === "table") ? "table" : "text";
  return {
    data: { id, status, url, title, http_status, outline, result, file, dialogs },
    text: [head, ...lines].join("\n  "),
    error,
    ...op === "navigate" && !error && {
      note: `rote browser-find @${id} --text TEXT finds other elements`,
      hints: [`rote browser-extract @${id} ${part}`],
    },
  };
}
