/** Every `adapter` command loads this file, and most of them need no catalog. */
export const loadStore = () => import("../../../../adapters/catalog/store.ts");

export const UNCHECKED = "The catalog's URLs were not checked live.";
