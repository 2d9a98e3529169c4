/**
 * Decides whether an answer with a successful status is really an error, in place of the data that
 * a Play reads: `{"error": "rate limited"}` where it reads `.items`.
 */
import { isObject, type Json, type JsonObject, own } from "../base/json.ts";
import { ERROR, failureSigns, FLAG, isHarmless, isNotice, MESSAGE } from "./failure_signs.ts";
import { EACH, ReadTree } from "./reads.ts";
import { expectedOfField, expectedOfMembers, knows } from "./shape.ts";
import type { AnswerPosition } from "./wrong_types.ts";

const ENVELOPE =
  /^(stat|ret|(ret|result|return|response)?_?code|status(_?code)?|type|title|details|path|timestamp|retry_?after|(request|trace|log)_?id|documentation_url)$/i;
const OF_ERRORS = /^(code|type|fields?|details)$/i;
/** What an API says of any list, even of one that it failed to fetch. */
const OF_PAGES =
  /^_?(meta(data)?|links|paging|pagination|(current|per)?_?page_?(no|num|number|size|info)?|limit|size|has_?(more|next)|took|(api_?)?version)$/i;

/** False if the answer has the data that the Play reads, or if the Play reads the error itself. */
export function isErrorAnswer(value: Json, place: AnswerPosition): boolean {
  const { reads, expected, isCode } = place;
  if (Array.isArray(value)) {
    return reads.isCollection && value.some((one) => isErrorItem(one, place));
  }
  if (!isObject(value) || reads.isAnyType) return false;
  const { stated, recorded } = expected;
  const keys = Object.keys(value);
  if (isInPlaceOfData(value, place)) return true;
  // In `{"error": 2}`, as a count of log lines by level, it is a name like any other.
  const isCount = (key: string) =>
    typeof value[key] === "number" && /^errors?$/i.test(key) &&
    (stated?.isMap || recorded?.field(key)?.types.includes("number"));
  const signs = failureSigns(value, recorded?.success).map(({ key }) => key)
    .filter((key) => !isCount(key) && !recorded?.failed?.includes(key));
  const isNew = (key: string) => !recorded?.field(key)?.types.some((type) => type !== "null");
  const errors = signs.filter((key) => ERROR.test(key) && isNew(key));
  const messages = keys.filter((key) =>
    MESSAGE.test(key) && holdsData(value[key]!) && isNew(key) && !stated?.field(key)
  );
  if (signs.length + messages.length === 0) return false;

  // Next to an error, an empty list does not count as data.
  const given = keys.filter((key) =>
    signs.length === 0 || holdsData(value[key]!, reads.children.get(key))
  );
  // Code uses names such as `status` for other things too, so they do not show that it reads the
  // error.
  const isRead = (key: string) =>
    reads.children.has(key) &&
    !(isCode && ENVELOPE.test(key) && (errors.length > 0 || isOfItems(key, place)));
  const isData = (key: string) =>
    ![ERROR, MESSAGE, FLAG, ENVELOPE, OF_PAGES].some((kind) => kind.test(key)) &&
    !signs.includes(key) && (knows(expected, key) || !(stated?.size || recorded?.size));
  if (given.some((key) => isRead(key) || isData(key))) return false;

  if (reads.isCollection && errors.length + messages.length > 0) return true;
  const lacking = lackingIn(value, place);
  if (signs.length > 0 && lacking.length > 0) return true;
  // An error field that the spec describes may be the outcome of a job, which the Play only shows.
  if (errors.length > 0) return errors.some((key) => !stated?.field(key));
  if (messages.length === 0) return false;
  const lacksList = lacking.some((name) => reads.children.get(name)!.isCollection);
  return (lacksList && !messages.some((key) => isHarmless(value[key]!))) ||
    (Boolean(recorded?.size) && !keys.some((key) => knows(expected, key)));
}

/**
 * Whether an item of a list is an error, as in Salesforce's `[{"errorCode": "…", "message": "…"}]`.
 * A log entry is not: `{"message": "timed out"}` has no error field, and `{"path": "/a", "error":
 * "timed out"}` has data too.
 */
function isErrorItem(item: Json, place: AnswerPosition): boolean {
  if (!isObject(item)) return false;
  const isOfError = (key: string) => [ERROR, MESSAGE, FLAG, OF_ERRORS].some((one) => one.test(key));
  const saysSo = () => failureSigns(item).some(({ key, isPlain }) => isPlain && ERROR.test(key));
  if (!Object.keys(item).every(isOfError) || !saysSo()) return false;
  const reads = place.reads.children.get(EACH) ?? new ReadTree();
  return isErrorAnswer(item, { ...place, reads, expected: expectedOfMembers(place.expected) });
}

/**
 * Whether an object with no known or read field stands in place of the data. It may just be a map
 * with other keys this time, unless it is a notice, or has only text where there was none before.
 */
function isInPlaceOfData(answer: JsonObject, { reads, expected, isCode }: AnswerPosition): boolean {
  const keys = Object.keys(answer);
  const isUsed = reads.isCollection || (!isCode && reads.fields.length > 0);
  const isFamiliar = keys.some((key) => knows(expected, key) || reads.children.has(key));
  if (!isUsed || isFamiliar || keys.length === 0) return false;
  const { stated, recorded } = expected;
  const types = [...recorded?.fieldTypes ?? [], ...stated?.isMap ? stated.members()!.types : []];
  const isOnlyText = Object.values(answer).every((member) => typeof member === "string");
  return isNotice(answer) ||
    (reads.isCollection && isOnlyText && types.length > 0 && !types.includes("string"));
}

/** The fields that are read and hold nothing. A report with errors need have no warnings. */
function lackingIn(answer: JsonObject, { reads, expected, isCode }: AnswerPosition): string[] {
  return reads.fields.filter((name) => {
    const [value, inner] = [own(answer, name), reads.children.get(name)!];
    const isMeant = !isCode || knows(expected, name) || value !== undefined;
    return isMeant && !ERROR.test(name) && !/^warnings?$/i.test(name) &&
      !holdsData(value ?? null, inner);
  });
}

/** Whether the items of a list that is read have such a field. */
function isOfItems(key: string, { reads, expected }: AnswerPosition): boolean {
  return reads.fields.some((name) =>
    knows(expectedOfMembers(expectedOfField(expected, name)), key)
  );
}

/** `{"list": [], "total": 0, "page": 1}` holds no data, unless `page` is read. */
function holdsData(value: Json, reads?: ReadTree): boolean {
  if (Array.isArray(value)) return value.length > 0;
  if (!isObject(value)) return Boolean(value) || value === false;
  return Object.entries(value).some(([key, member]) =>
    (!OF_PAGES.test(key) || reads?.children.has(key)) && holdsData(member, reads?.children.get(key))
  );
}
