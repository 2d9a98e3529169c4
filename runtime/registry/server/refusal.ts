/** Every error code of the protocol, with its status. */
const STATUS = {
  bad_request: 400,
  invalid_package: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  already_exists: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
} as const;

/** An answer that is not a success. Its message is for the caller to read. */
export class Refusal extends Error {
  constructor(
    readonly code: keyof typeof STATUS,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }

  get status(): typeof STATUS[keyof typeof STATUS] {
    return STATUS[this.code];
  }
}

/** The message names nothing, so that a private name and a missing one get the same answer. */
export function notFound(): Refusal {
  return new Refusal("not_found", "there is nothing here, or it is private");
}

export function unauthorized(message: string): Refusal {
  return new Refusal("unauthorized", message, { "www-authenticate": "Bearer" });
}

export function tooMany(message: string, seconds: number): Refusal {
  return new Refusal("rate_limited", message, { "retry-after": String(seconds) });
}
