/** Follows a list to its end. It gives all of the items or fails, and never a part as if it were all. */
import { schemeFor, type StatedSchemes } from "../../../adapters/paging_setting.ts";
import type { PreparedOperation } from "../../../adapters/prepare.ts";
import { reasonOf } from "../../../base/errors.ts";
import { type JsonObject, stringifyJson } from "../../../base/json.ts";
import { shellQuote } from "../../../base/text.ts";
import type { ReferenceScope } from "../../../query/evaluate.ts";
import type { Delivery } from "../delivery.ts";
import { isPosition, type PagingArgument, pagingArguments } from "./paging_arguments.ts";
import { declaredArguments } from "./declared_arguments.ts";
import { followToEnd } from "./choose_scheme.ts";
import { PageReader } from "./items.ts";
import { requireOnePage } from "./one_page.ts";
import { followStated, totalBy } from "./by_setting.ts";
import { FailedPage, type NextPageRequest, PageWalk, UnknownScheme } from "./walk.ts";

const DEFAULT_MOST_PAGES = 1000;

export interface PagingOptions {
  /** A query for the list within a page, where the page has several. */
  items?: string;
  maxPages?: number;
}

/** A page must hold its whole list, or with `up_to_size` as much of it as the call asked for. */
export type WholeList = boolean | "up_to_size";

interface ListCall extends PagingOptions {
  adapter: { id: string; settings: { paging: StatedSchemes } };
  operation: PreparedOperation;
  given: JsonObject;
  /** Gives the first page as it came, and fails unless that holds the whole list. */
  wholeList?: WholeList;
  scope: ReferenceScope;
  fetch(next: NextPageRequest): Promise<Delivery>;
}

export async function allPages(first: Delivery, call: ListCall): Promise<Delivery> {
  if (first.problem) return first;
  const { adapter, operation, given, scope, fetch, maxPages = DEFAULT_MOST_PAGES } = call;
  const scheme = schemeFor(adapter.settings.paging, operation.name);
  const controls = pagingArguments(declaredArguments(operation, given));
  const isPaged = scheme !== undefined || controls.some(({ role }) => role);
  const hasCursor = scheme?.next !== undefined || controls.some(({ role }) => role === "cursor");
  const reader = new PageReader({ query: call.items ?? scheme?.items, scope, isPaged, hasCursor });
  const isStated = (scheme?.next ?? scheme?.page ?? scheme?.offset) !== undefined;
  const totalOf = scheme?.total === undefined ? undefined : totalBy(scheme.total, scope);
  const walk = new PageWalk({ controls, given, reader, maxPages, fetch, isStated, totalOf });
  try {
    await walk.begin(first);
    const size = call.wholeList === "up_to_size" ? walk.size : undefined;
    if (size !== undefined && walk.items.length >= size) return first;
    const follow = () => scheme ? followStated(walk, scheme, scope) : followToEnd(walk);
    await (call.wholeList ? requireOnePage(walk, follow, size) : follow());
    walk.finish();
    return call.wholeList ? first : { ...walk.last.delivery, payload: stringifyJson(walk.items) };
  } catch (error) {
    if (error instanceof FailedPage) {
      return { ...error.delivery, problem: `${error.message} on page ${walk.pages + 1}` };
    }
    const remedy = error instanceof UnknownScheme ? `; ${howToState(call, controls)}` : "";
    const problem = reasonOf(error) + remedy;
    return { ...first, payload: JSON.stringify({ message: problem }), problem };
  }
}

/** The command that states this operation's paging. It keeps the settings of other operations. */
function howToState({ adapter, operation }: ListCall, controls: PagingArgument[]): string {
  const position = controls.find(isPosition) ?? controls.find(({ role }) => role === "unknown");
  const hasOnlySize = !position && controls.some(({ role }) => role === "size");
  const scheme = hasOnlySize
    ? { size: "MAX_ITEMS_OF_A_PAGE" }
    : { next: `{${jqKey(position?.key ?? "ARGUMENT")}: QUERY}` };
  const setting = JSON.stringify({ ...adapter.settings.paging, [operation.name]: scheme });
  return `state its paging once: rote adapter set ${adapter.id} paging ${shellQuote(setting)}`;
}

function jqKey(key: string): string {
  return /^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key);
}
