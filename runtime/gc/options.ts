/** What each part of `rote gc` is asked, and answers. */

export interface GcOptions {
  /** What was last used before this is old. */
  before: Date;
  dryRun: boolean;
}

export interface GcResult {
  removed: string[];
  /** What is old, and stays all the same. */
  kept: { name: string; reason: string }[];
  bytes: number;
}
