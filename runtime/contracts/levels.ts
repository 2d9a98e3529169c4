/** How much a change matters, which depends on whether the caller writes the value or reads it. */

/** `compatible` and `breaking` are proved. `warning` is for what can be proved neither way. */
export type Level = "breaking" | "warning" | "compatible";

/** Worst first. */
export const LEVELS: readonly Level[] = ["breaking", "warning", "compatible"];

export type ContractChange = { level: Level; message: string };

export type Direction = "request" | "response";

/** The level of one kind of change, in each direction. */
export type LevelByDirection = Record<Direction, Level>;

export const HARMLESS: LevelByDirection = { request: "compatible", response: "compatible" };
export const UNSURE: LevelByDirection = { request: "warning", response: "warning" };
/** Fewer values are allowed. */
export const NARROWED: LevelByDirection = { request: "breaking", response: "compatible" };
/** More values are allowed, of a shape that a reader knows. */
export const WIDENED: LevelByDirection = { request: "compatible", response: "warning" };
/** Values of another shape are allowed. */
export const RESHAPED: LevelByDirection = { request: "compatible", response: "breaking" };

/** Where a schema stands in an operation, with the bounds that this puts on a change's level. */
export interface SchemaPosition {
  direction: Direction;
  atBest: Level;
  atWorst: Level;
}

export function levelAt(position: SchemaPosition, verdict: LevelByDirection): Level {
  const { direction, atBest, atWorst } = position;
  const level = worstOf([verdict[direction], atBest]);
  return LEVELS.indexOf(level) < LEVELS.indexOf(atWorst) ? atWorst : level;
}

export function worstOf(levels: Level[]): Level {
  return LEVELS.find((level) => levels.includes(level)) ?? "compatible";
}

/** The verdict on several changes at once. */
export function combined(verdicts: LevelByDirection[]): LevelByDirection {
  return {
    request: worstOf(verdicts.map(({ request }) => request)),
    response: worstOf(verdicts.map(({ response }) => response)),
  };
}

export function worstFirst<T extends ContractChange>(changes: T[]): T[] {
  return changes.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}

export function areCompatible(changes: ContractChange[]): boolean {
  return changes.every(({ level }) => level === "compatible");
}
