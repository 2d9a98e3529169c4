import { escapeHtml, redirect, Site } from "../browser.ts";

export const PASSWORD = "correct horse+&<9>";

/** Its accounts page needs a login. Set `session` to another value, and every login has expired. */
export function bank() {
  const form = `<form method="post" action="/login"><input name="user" aria-label="User">
    <input name="pass" type="password" aria-label="Password"><button>Sign in</button></form>`;
  const site = new Site({
    "/login": ({ fields }) =>
      fields.pass === PASSWORD
        ? redirect("/accounts", { "set-cookie": `sid=${site.session}; HttpOnly` })
        : form,
    "/accounts": ({ cookie }) =>
      cookie === `sid=${site.session}`
        ? "<table><tr><th>Account<th>Sum<tr><td>Savings<td>12</table>"
        : redirect("/login"),
  });
  site.session = crypto.randomUUID();
  return site;
}

/** Lists `people`, each with the same two buttons, and a link that shows how many there are. */
export function staff() {
  const rowOf = (name, at) =>
    `<tr class="${site.style}"><td>${escapeHtml(name)}<td><form method="post" action="/promote">
      <input type="hidden" name="who" value="${escapeHtml(name)}">
      <button id="${site.style}${at}">Promote</button></form><td><button>Remove</button>`;
  const site = new Site({
    "/": () =>
      `<a href="/people">People ${site.people.length}</a>
      <table>${site.people.map(rowOf).join("")}</table>`,
    "/people": () =>
      `<main>${
        site.people.map((name) =>
          `<p><a href="/person?name=${encodeURIComponent(name)}">${escapeHtml(name)}</a>`
        ).join("")
      }</main>`,
    "/person": ({ fields }) => `<h1>About ${escapeHtml(fields.name)}</h1>`,
    "/promote": ({ fields }) => `<h1>Promoted ${escapeHtml(fields.who)}</h1>`,
  });
  return Object.assign(site, { people: ["Ada", "Grace", "Edsger"], style: "old" });
}

export const open = (url, more = {}) => ({ type: "browser.navigate", url, ...more });
export const click = (role, name, more = {}) => ({
  type: "browser.click",
  target: { role, name },
  ...more,
});
export const read = (what, more = {}) => ({ type: "browser.extract", what, ...more });

/** A body whose result is what the step "read" extracted. */
export const READ = 'out.result(await ctx.query("read", "."));';
