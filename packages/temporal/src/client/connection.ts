/** A client's connection to Temporal. */
import { Client, Connection } from "@temporalio/client";
import type { Gateway } from "../../../../runtime/actions/call/gateway.ts";
import { accessTo, serverError, type TemporalTarget } from "../server.ts";
import { SharedFolder } from "../shared_folder.ts";

const CONNECT_SECONDS = 5;

export interface TemporalConnection {
  client: Client;
  target: TemporalTarget;
  shared: SharedFolder;
  gateway: Gateway;
}

/** Whatever Temporal throws meanwhile becomes an error that can be shown. */
export async function withConnection<T>(
  target: TemporalTarget,
  gateway: Gateway,
  work: (temporal: TemporalConnection) => Promise<T>,
): Promise<T> {
  const access = await accessTo(target, gateway);
  const connection = Connection.lazy({ ...access, connectTimeout: CONNECT_SECONDS * 1000 });
  const shared = new SharedFolder(target.shared);
  const dataConverter = { payloadCodecs: [shared] };
  const client = new Client({ connection, namespace: target.namespace, dataConverter });
  try {
    await connection.ensureConnected();
    return await work({ client, target, shared, gateway });
  } catch (error) {
    throw serverError(error, target, gateway);
  } finally {
    await connection.close();
  }
}

export async function hasWorkers({ client, target }: TemporalConnection): Promise<boolean> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace: target.namespace,
    taskQueue: { name: target.queue },
  });
  return pollers.length > 0;
}
