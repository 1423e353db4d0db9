/** Capitalises a message, unless it begins with a resource's name, as in `deployments.apps "web" is forbidden`. */
export const capitalised = (text: string) => text.replace(/^[a-z](?=[a-z]*:? [^"])/, (first) => first.toUpperCase());

export const timeOfDay = (at: number) => new Date(at).toTimeString().slice(0, 8);

export const messageOf = (error: unknown) =>
  typeof error === 'object' && error && 'message' in error ? String(error.message) : String(error);
