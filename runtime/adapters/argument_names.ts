/** The arguments that any call takes, beside those of its operation. */

/** The argument that gives a request body as a whole. */
export const WHOLE_BODY = "__requestBody__";

/** The argument that takes the place of the adapter's credential for one call. */
export const OWN_CREDENTIAL = "__credential__";
