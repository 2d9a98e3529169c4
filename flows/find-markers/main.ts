#!/usr/bin/env -S rote play run
/**
 * @rote-frontmatter
 * ---
 * name: find-markers
 * description: Count the lines in a folder that hold words such as TODO, and name the worst files.
 *
 * parameters:
 *   - { name: folder, type: path, default: ., description: Where to look }
 *   - { name: words, type: list, default: [TODO, FIXME], description: What to look for }
 *
 * permissions:
 *   read: [$folder]
 *
 * steps:
 *   counts:
 *     type: process.exec
 *     read_only: true
 *     for_each: $words
 *     cwd: $folder
 *     argv: [grep, -rcIF, --exclude-dir=.git, --exclude-dir=node_modules, -e, $item, .]
 *     ok_exit: [0, 1]
 *   ranking:
 *     type: process.exec
 *     read_only: true
 *     argv: [awk, -f, '@resource{total.awk}']
 *     stdin: { from: '@counts{map(.stdout.text) | join("")}' }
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

const lines: string[] = ctx.requireCompleted(stepName("ranking")).body.stdout.text.split("\n");
const files = lines.filter(Boolean)
  .map((line) => ({ file: line.slice(line.indexOf(" ") + 1), count: Number.parseInt(line) }))
  .sort((a, b) => b.count - a.count || a.file.localeCompare(b.file));
const total = files.reduce((sum, { count }) => sum + count, 0);

out.answer({
  summary: `${total} markers in ${files.length} files`,
  details: files.slice(0, 10).map(({ file, count }) => `${String(count).padStart(5)}  ${file}`),
  data: { total, files },
});
