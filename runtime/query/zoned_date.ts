/** jq's `localtime` and `strflocaltime` ask `Date`, which gets a zone with no name wrong. */
import { localZone, momentOf } from "../base/time/time_zone.ts";

const PlainDate = Date;

/** For jq's worker alone: replaces as much of `Date` as jq uses. */
export function useLocalZone(): void {
  const zone = localZone();
  class ZonedDate extends PlainDate {
    constructor(...parts: number[]) {
      const [first = PlainDate.now(), ...rest] = parts;
      super(rest.length > 0 ? momentOf(PlainDate.UTC(first, ...rest), zone) : first);
    }
    override getTimezoneOffset = () => -this.#offset() / 60_000;
    override getFullYear = () => this.#wall().getUTCFullYear();
    override getMonth = () => this.#wall().getUTCMonth();
    override getDate = () => this.#wall().getUTCDate();
    override getDay = () => this.#wall().getUTCDay();
    override getHours = () => this.#wall().getUTCHours();
    override getMinutes = () => this.#wall().getUTCMinutes();
    override getSeconds = () => this.#wall().getUTCSeconds();
    getYear = () => this.getFullYear() - 1900;
    #offset = () => zone(this.getTime());
    #wall = () => new PlainDate(this.getTime() + this.#offset());
  }
  globalThis.Date = ZonedDate as unknown as DateConstructor;
}
