/** What every request passes first: who is asking, and how often. */
import type { Context, MiddlewareHandler } from "hono";
import { rateLimiter, type RateLimitInfo } from "hono-rate-limiter";
import { Refusal, tooMany, unauthorized } from "./refusal.ts";
import type { Token, TokenStore } from "./tokens.ts";

export interface RequestEnv {
  Bindings: { address: string };
  Variables: { caller: Token | undefined; rateLimit: RateLimitInfo };
}

export interface AccessLimits {
  /** Requests in a minute, or 0 for no limit. */
  rateLimit: number;
  trustProxy: boolean;
}

/** A bad token is refused last, so that guesses count against their address. */
export function gate(tokens: TokenStore, limits: AccessLimits): MiddlewareHandler<RequestEnv>[] {
  return [
    async (context, next) => {
      context.set("caller", await callerOf(context, tokens));
      await next();
    },
    rateLimiter<RequestEnv>({
      limit: limits.rateLimit,
      // These headers would let a caller tell the 404 of a private name from that of a missing one.
      standardHeaders: false,
      skip: ({ req }) => limits.rateLimit === 0 || req.path === "/health",
      keyGenerator: (context) =>
        context.var.caller?.id ?? `from ${addressOf(context, limits.trustProxy)}`,
      handler(context) {
        const left = Math.ceil((Number(context.var.rateLimit.resetTime) - Date.now()) / 1000);
        throw tooMany(`the limit is ${limits.rateLimit} requests a minute`, Math.max(1, left));
      },
    }),
    async (context, next) => {
      if (bearerOf(context) !== undefined) requireCaller(context, context.var.caller);
      await next();
    },
  ];
}

export function requireCaller(context: Context, caller: Token | undefined): Token {
  if (caller) return caller;
  throw unauthorized(
    bearerOf(context) === undefined ? "this needs a token" : "the token is unknown or revoked",
  );
}

/** Looks the token up afresh, since it can be revoked while an upload waits. */
export async function requireWriter(context: Context, tokens: TokenStore, owner: string) {
  const caller = requireCaller(context, await callerOf(context, tokens));
  if (caller.owner !== owner) {
    throw new Refusal("forbidden", `the token is that of ${caller.owner}, not of ${owner}`);
  }
  if (caller.read_only) throw new Refusal("forbidden", "the token is read-only");
}

async function callerOf(context: Context, tokens: TokenStore): Promise<Token | undefined> {
  const token = bearerOf(context);
  return token === undefined ? undefined : await tokens.find(token);
}

/** Other schemes, such as Basic, are left to a proxy in front. */
function bearerOf({ req }: Context): string | undefined {
  return /^Bearer\b *(.*)$/i.exec(req.header("authorization") ?? "")?.[1];
}

/** The proxy adds the last address. Those before it are whatever the caller chose to send. */
function addressOf({ req, env }: Context<RequestEnv>, trustProxy: boolean): string {
  const forwarded = trustProxy && req.header("x-forwarded-for")?.split(",").at(-1)?.trim();
  return forwarded || env.address;
}
