import { RED } from './red';

export const CATALOGUE = '@mcp-flows/node-red-contrib-mcp/mcp';

/** A message from the catalogue in nodes/locales. It is plain text: values are not escaped for HTML. */
export function t(key: string, values?: Record<string, string | number>): string {
  return RED._(`${CATALOGUE}:${key}`, values);
}
