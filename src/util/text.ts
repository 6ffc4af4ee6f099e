import { isObject } from './values';

/** The result is a copy, since a slice would keep the whole of a long string alive. */
export function shorten(text: string, maxLength: number): string {
  return text.length > maxLength ? [text.slice(0, maxLength), '…'].join('') : text;
}

/** Someone else's text, made fit to stand inside a message or a log line. */
export function quote(text: string): string {
  return JSON.stringify(shorten(text, 120));
}

/** What was thrown or reported, in words and without a stack. Function nodes throw from another realm. */
export function messageOf(error: unknown): string {
  const message = isObject(error) && typeof error.message === 'string' ? error.message : error;
  const text = typeof message === 'object' ? describeObject(message) : String(message as string);
  return shorten(text, 4000).replace(/\r?\n[ \t]+at [^]*/, '');
}

function describeObject(value: object | null): string {
  try {
    return JSON.stringify(value) ?? '';
  } catch {
    return 'an error that cannot be shown';
  }
}

export function formatBytes(bytes: number): string {
  if (bytes < 10_000) return `${bytes} bytes`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${Number((bytes / 1e6).toFixed(1))} MB`;
}
