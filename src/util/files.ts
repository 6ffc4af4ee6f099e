import { lookup } from 'mime-types';

export const UNKNOWN_TYPE = 'application/octet-stream';

/** The last segment of a path from any system, safe to join to a folder; "" if there is none. */
export function bareName(path: string): string {
  const last = path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
  // On Windows a colon opens a drive or a hidden stream.
  const name = last.replace(/[\p{Cc}:]/gu, '_').trim();
  return /^[. ]*$/.test(name) ? '' : name.toWellFormed();
}

export function typeOfName(name: string): string | undefined {
  return (name.includes('.') && lookup(name)) || undefined;
}

/** A MIME type without its parameters, in lower case. */
export function essenceOf(mimeType: string): string {
  return mimeType.replace(/;.*/s, '').trim().toLowerCase();
}

/**
 * Decodes base64 as it is really sent: wrapped in lines, URL-safe, unpadded or as a data URL. Returns the
 * bytes and their standard spelling, or undefined for anything else.
 */
export function decodeBase64(sent: string): { bytes: Buffer; base64: string } | undefined {
  const bare = sent.replace(/^data:[^,]{0,300};base64,/i, '');
  return decodeUnwrapped(bare) ?? decodeUnwrapped(bare.replace(/\s+/g, ''));
}

function decodeUnwrapped(text: string): { bytes: Buffer; base64: string } | undefined {
  const digits = text.length - (text.endsWith('==') ? 2 : Number(text.endsWith('=')));
  // Node.js skips what is not a digit, and reads only the low byte of a character. Two lengths tell both,
  // in a fraction of the time that a pattern takes over 100 MB.
  if (digits % 4 === 1 || Buffer.byteLength(text) !== text.length) return undefined;
  const bytes = Buffer.from(text, 'base64');
  if (bytes.length !== Math.floor(digits * 0.75)) return undefined;
  const isStandard = text.length % 4 === 0 && !text.includes('-') && !text.includes('_');
  return { bytes, base64: isStandard ? text : bytes.toString('base64') };
}
