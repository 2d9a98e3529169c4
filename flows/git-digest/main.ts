#!/usr/bin/env -S rote play run
/**
 * @rote-frontmatter
 * ---
 * name: git-digest
 * description: Who committed what to a git repository lately.
 *
 * parameters:
 *   - { name: repo, type: path, default: ., description: The top folder of the repository }
 *   - { name: since, type: datetime, default: now-7d, description: The earliest commit to count }
 *   - { name: status, type: boolean, default: false, description: Also count uncommitted files }
 *
 * permissions:
 *   read: [$repo]
 *
 * steps:
 *   commits:
 *     type: process.exec
 *     read_only: true
 *     cwd: $repo
 *     argv: [git, log, --since=$since, '--format=%an%x09%s']
 *   uncommitted:
 *     type: process.exec
 *     read_only: true
 *     cwd: $repo
 *     argv: [git, status, --porcelain]
 *     execution:
 *       mode: deferred
 *       condition: { compare: { left: { param: status }, op: eq, right: true } }
 *
 * output:
 *   schema:
 *     type: object
 *     required: [since, authors]
 *     properties:
 *       authors: { type: object, additionalProperties: { type: array, items: { type: string } } }
 *       uncommitted: { type: integer }
 *
 * metadata:
 *   version: 1.0.0
 *   status: released
 *   execution_model: steps_with_presentation
 * ---
 */
const { FlowOutput, loadPresentationContext, stepName } = await import("__ROTE_PRESENTATION_SDK__");

const out = new FlowOutput();
const ctx = await loadPresentationContext();

function linesOf(step: string): string[] {
  return ctx.requireCompleted(step).body.stdout.text.split("\n").slice(0, -1);
}

const authors: Record<string, string[]> = Object.create(null);
for (const line of linesOf(stepName("commits"))) {
  const [name, ...subject] = line.split("\t");
  (authors[name] ??= []).push(subject.join("\t"));
}
const uncommitted = ctx.params.status ? linesOf(stepName("uncommitted")).length : undefined;

const count = Object.values(authors).flat().length;
out.answer({
  summary: `${count} commits since ${ctx.params.since}`,
  details: [
    ...Object.entries(authors).flatMap(([name, list]) => [name, ...list.map((one) => `  ${one}`)]),
    ...uncommitted === undefined ? [] : [`${uncommitted} uncommitted files`],
  ],
  data: { since: ctx.params.since, authors, uncommitted },
});
