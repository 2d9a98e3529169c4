/** A small issue tracker with an OpenAPI document, for the demo to work against. */
import { Hono } from "hono";
import { bearerAuth } from "hono/bearer-auth";

/** Newest first, as the API lists them. */
const TICKETS = [
  {
    id: 58,
    project: "api",
    title: "Rate limit is off by one",
    comments: ["Seen at 100 a minute", "Fix is in review"],
  },
  { id: 44, project: "site", title: "Sign-in page is blank", comments: ["Only in dark mode"] },
  { id: 31, project: "api", title: "Document the error codes", comments: [] },
  { id: 12, project: "site", title: "Footer links are stale", comments: ["Done"] },
];

/** `change` publishes a new version of the API, in which comments need one more parameter. */
export function trackerApi(token: string): { app: Hono; change(): void } {
  let changed = false;
  const app = new Hono();
  app.get("/openapi.json", (context) => context.json(specOf(changed)));
  app.use("/v1/*", bearerAuth({ token }));
  app.get("/v1/projects/:project/tickets", (context) => {
    const tickets = TICKETS.filter(({ project }) => project === context.req.param("project"));
    if (tickets.length === 0) return context.json({ message: "no such project" }, 404);
    return context.json(tickets.map(({ id, title }) => ({ id, title })));
  });
  app.get("/v1/tickets/:ticket/comments", (context) => {
    const ticket = TICKETS.find(({ id }) => String(id) === context.req.param("ticket"));
    if (!ticket) return context.json({ message: "no such ticket" }, 404);
    return context.json(ticket.comments.map((text) => ({ text })));
  });
  return { app, change: () => void (changed = true) };
}

function specOf(changed: boolean): object {
  const parameter = (name: string, place: string, type: string, description: string) => (
    { name, in: place, required: true, description, schema: { type } }
  );
  const listOf = (properties: object) => {
    const schema = { type: "array", items: { type: "object", properties } };
    return { 200: { description: "The list", content: { "application/json": { schema } } } };
  };
  const listTickets = {
    operationId: "listTickets",
    summary: "List the tickets of a project, newest first",
    parameters: [parameter("project", "path", "string", "The project's short name")],
    responses: listOf({ id: { type: "integer" }, title: { type: "string" } }),
  };
  const listComments = {
    operationId: "listComments",
    summary: "List the comments on a ticket",
    parameters: [
      parameter("ticket", "path", "integer", "The ticket's id"),
      ...changed ? [parameter("visibility", "query", "string", "Whose comments to list")] : [],
    ],
    responses: listOf({ text: { type: "string" } }),
  };
  return {
    openapi: "3.1.0",
    info: { title: "Tracker", version: changed ? "2" : "1" },
    servers: [{ url: "/v1" }],
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    paths: {
      "/projects/{project}/tickets": { get: listTickets },
      "/tickets/{ticket}/comments": { get: listComments },
    },
  };
}
