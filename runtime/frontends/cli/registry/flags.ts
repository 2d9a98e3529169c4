export const REGISTRY_FLAG = {
  registry: { value: "URL", help: "By default, that of the last login" },
} as const;
