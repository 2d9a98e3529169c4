/** Finds the fields by which an answer reports a failure under a status of success. */
import { filterValues, isObject, type Json, type JsonObject, own } from "../base/json.ts";

export const ERROR = /^(err|errors?|fault|exception)([_ -]?(messages?|msg|code|no|description))?$/i;
/** An error's text, but a success may have such a field too. */
export const MESSAGE = /^(message|msg|detail|reason|(status|ret|result|return)_?(message|msg))$/i;
export const FLAG = /^(ok|(is_?)?success(ful)?|succeeded)$/i;
export const STATUS = /^(stat|status|result|ret|(status|ret|result|return|response)?_?code)$/i;

const NOTICE = /^(note|notice|info(rmation)?|warning|alert)$/i;
const OF_USAGE = /\b(api|frequency|requests|calls|premium|subscri\w+)\b/i;
const SUCCESS = /^(0+|1|[12]0+|ok|success)$/i;
const FAILURE = /^(error|fail(ed|ure)?)$/i;
const TROUBLE = new RegExp(
  "error|fail|denied|unauthori[sz]ed|forbidden|unavailable|busy|maintenance|overload|throttl|quota|" +
    "(rate|query|daily).?limit|too.many|exceeded|timed?.?out|try.(again|later)|\\bdown\\b|^not.?ok$|invalid.(request|key|token)",
  "i",
);
const PRAISE = /^(ok|none|success\w*|20\d)\W*$|\bsuccessfully/i;
const NO_ITEMS =
  /^(no|zero|0)[ _]((more|matching)[ _])?(data|results?|items?|records?|content|rows|entries|match\w*|errors?)\b|^no .* found|^(nothing|empty)\b/i;

interface FailureSign {
  key: string;
  /** It reports a failure outright, as `ok: false` does. Others count only if data is missing. */
  isPlain: boolean;
}

/** `success` is what `successSigns` found in a good answer of the same operation. */
export function failureSigns(answer: JsonObject, success: JsonObject = {}): FailureSign[] {
  const keys = Object.keys(answer);
  const messages = keys.filter((key) => MESSAGE.test(key)).map((key) => answer[key]!);
  // WeChat sends an `errmsg` with every answer. It is no error while `errcode` is 0.
  const hasZeroCode = keys.some((key) => /^err(or)?_?(code|no)$/i.test(key) && answer[key] === 0);
  return keys.flatMap((key) => {
    const value = answer[key]!;
    const text = typeof value === "object" ? "" : String(value);
    const isPlain = ERROR.test(key)
      ? !isFine(value) && !(hasZeroCode && typeof value === "string")
      : FLAG.test(key)
      ? text === "false"
      : STATUS.test(key) && FAILURE.test(text);
    const isLikely = text !== "" && !isHarmless(text) && (
      MESSAGE.test(key) ? TROUBLE.test(text) : STATUS.test(key) &&
        (text === "false" || isBadStatus(text, own(success, key), messages))
    );
    return isPlain || isLikely ? { key, isPlain } : [];
  });
}

/** How an answer says that it is good, as with `code: 0` or `status: "OK"`. */
export function successSigns(answer: JsonObject): JsonObject {
  return filterValues(
    answer,
    (value, key) => STATUS.test(key) && typeof value !== "object" && SUCCESS.test(String(value)),
  );
}

/**
 * Whether an answer is only a notice to its caller, such as `{"Note": "Our standard call frequency
 * is 5 calls per minute"}`. The labels `{"note": "owned by the web team"}` are data.
 */
export function isNotice(answer: JsonObject): boolean {
  const entries = Object.entries(answer);
  return entries.length <= 2 && entries.every(([, value]) => typeof value === "string") &&
    entries.some(([key, text]) =>
      NOTICE.test(key) && [TROUBLE, OF_USAGE].some((words) => words.test(text as string))
    );
}

/** Whether a message reports success or an empty result: "ok", "No results", `ZERO_RESULTS`. */
export function isHarmless(message: Json): boolean {
  return typeof message === "string" && (PRAISE.test(message) || NO_ITEMS.test(message));
}

/** Some APIs mean success by 0 and others by 1, so only a good answer tells what `code: 1` is. */
function isBadStatus(text: string, good: Json | undefined, messages: Json[]): boolean {
  // `{"code": 404, "msg": "No data"}` is an empty list.
  if (text === String(good) || messages.some((one) => NO_ITEMS.test(String(one)))) return false;
  // A job whose status was "success" may well be "queued" the next time.
  if (!/^-?\d+$/.test(text)) return TROUBLE.test(text) || /^(ok|0+)$/i.test(String(good));
  if (good !== undefined || /^[45]\d\d$/.test(text)) return true;
  return !SUCCESS.test(text) && messages.some((one) => one && !isHarmless(one));
}

/** Whether an error field says that there is no error, as TikTok's `error: {code: "ok"}` does. */
function isFine(value: Json): boolean {
  if (Array.isArray(value)) return value.length === 0;
  if (!isObject(value)) return !value || /^(0+|ok|none|success|no error)$/i.test(String(value));
  return Object.values(value).every(isFine) || (value.code !== undefined && isFine(value.code));
}
