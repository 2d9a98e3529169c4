export const REGISTRY_FLAG = {
  registry: { value: "URL", help: "The registry; by default that of the last login" },
} as const;
