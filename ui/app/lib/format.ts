/** Capitalises a message, unless it begins with a resource's name, as in `deployments.apps "web" is forbidden`. */
export const capitalised = (text: string) => text.replace(/^[a-z](?=[a-z]*:? [^"])/, (first) => first.toUpperCase());

/** Turns a cause, which follows an object's name, into a line that stands alone. */
export const headline = (cause: string) => cause.replace(/^(?:is )?(.)/, (_, first: string) => first.toUpperCase());

export const messageOf = (error: unknown) =>
  typeof error === 'object' && error && 'message' in error ? String(error.message) : String(error);

/** Shortens the description of a write to who made it. */
export const withoutOwnedFields = (text: string) => text.replace(/, and owns .*/, '');
