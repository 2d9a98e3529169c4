/** Sends a Discovery call as the plain HTTP call that it is, once any media has been seen to. */
import { buildRequest as buildHttpRequest } from "../http/request.ts";
import type { AdapterConnection, ValidatedCall } from "../protocol.ts";

export async function buildRequest(call: ValidatedCall, connection: AdapterConnection) {
  if (call.binding) {
    const { asUpload } = await import("./upload.ts");
    return buildHttpRequest(await asUpload(call, connection), connection);
  }
  // A downloaded file may be of any type, an HTML page included.
  const downloads = call.parameters
    .some(({ parameter, value }) => parameter.name === "alt" && value === "media");
  return buildHttpRequest(downloads ? { ...call, accepts: [] } : call, connection);
}
