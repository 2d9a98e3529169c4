/** A client's connection to Temporal. */
import { Client, Connection } from "@temporalio/client";
import type { Gateway } from "../actions/call/gateway.ts";
import { accessTo, type Place, serverError } from "./server.ts";
import { SharedFolder } from "./shared_folder.ts";

const CONNECT_SECONDS = 5;

export interface Link {
  client: Client;
  place: Place;
  shared: SharedFolder;
  gateway: Gateway;
}

/** Whatever Temporal throws meanwhile becomes an error that can be shown. */
export async function withLink<T>(
  place: Place,
  gateway: Gateway,
  work: (link: Link) => Promise<T>,
): Promise<T> {
  const access = await accessTo(place, gateway);
  const connection = Connection.lazy({ ...access, connectTimeout: CONNECT_SECONDS * 1000 });
  const shared = new SharedFolder(place.shared);
  const dataConverter = { payloadCodecs: [shared] };
  const client = new Client({ connection, namespace: place.namespace, dataConverter });
  try {
    await connection.ensureConnected();
    return await work({ client, place, shared, gateway });
  } catch (error) {
    throw serverError(error, place, gateway);
  } finally {
    await connection.close();
  }
}

export async function hasWorkers({ client, place }: Link): Promise<boolean> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace: place.namespace,
    taskQueue: { name: place.queue },
  });
  return pollers.length > 0;
}
