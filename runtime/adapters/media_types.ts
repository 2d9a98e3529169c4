/** The type alone, in lower case: "application/json" of "Application/JSON; charset=utf-8". */
export function essenceOf(mediaType: string): string {
  return mediaType.split(";")[0]!.trim().toLowerCase();
}

export function isJsonType(mediaType: string): boolean {
  return /[/+]json$/.test(essenceOf(mediaType));
}

export function isTextType(mediaType: string): boolean {
  return /^text\/|[/+-](json|ndjson|jsonl|xml|yaml|javascript|urlencoded|graphql|toml)$/
    .test(essenceOf(mediaType));
}

/** Whether a type is the given one, or in a range such as `image/*`. */
export function isInMediaRange(mediaType: string, range: string): boolean {
  const [type, wanted] = [essenceOf(mediaType), essenceOf(range)];
  return wanted.endsWith("/*") ? type.startsWith(wanted.replace(/\*\/?/g, "")) : type === wanted;
}

export const BYTES = "application/octet-stream";
export const FORM = "application/x-www-form-urlencoded";
export const MULTIPART = "multipart/form-data";

/** Of the types that an operation accepts, the one that carries JSON arguments best. */
export function preferredType(mediaTypes: string[]): string | undefined {
  const sorted = mediaTypes.toSorted();
  const named = (essence: string) => sorted.find((type) => essenceOf(type) === essence);
  return named("application/json") ?? sorted.find(isJsonType) ?? named(FORM) ?? named(MULTIPART) ??
    sorted[0];
}
