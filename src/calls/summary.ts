import { isSecretName } from '../util/secrets';
import { formatBytes, shorten } from '../util/text';
import { isArray, type JsonObject } from '../util/values';

const MAX_TEXT = 500;
const MAX_VALUES = 100;
const MAX_DEPTH = 6;

/** A small copy of any value, for logs and the editor: no file bytes, no secrets. Never throws. */
export function summarise(root: unknown, firstKeys: string[] = []): { value: unknown; isWhole: boolean } {
  let budget = MAX_VALUES;
  let isWhole = true;
  const inPlace = (text: string): string => {
    isWhole = false;
    return text;
  };

  function text(value: string): string {
    return value.length > MAX_TEXT ? inPlace(shorten(value, MAX_TEXT)) : value;
  }

  function visit(value: unknown, depth: number): unknown {
    budget--;
    if (typeof value === 'string') return text(value);
    if (typeof value === 'number' || typeof value === 'boolean' || value === undefined || value === null)
      return value;
    if (typeof value !== 'object') return inPlace(typeof value === 'bigint' ? text(String(value)) : '…');
    if (ArrayBuffer.isView(value)) return inPlace(`[${formatBytes(value.byteLength)}]`);
    const { fileName, buffer, toJSON } = value as JsonObject;
    if (typeof fileName === 'string' && Buffer.isBuffer(buffer)) return inPlace(`[file ${text(fileName)}]`);
    if (depth >= MAX_DEPTH) return inPlace('…');
    if (typeof toJSON === 'function') return visit((value as Date).toJSON(), depth + 1);
    return isArray(value) ? list(value, depth + 1) : record(value as JsonObject, depth + 1);
  }

  function list(items: unknown[], depth: number): unknown[] {
    const copy: unknown[] = [];
    for (const item of items) {
      if (budget <= 0) return [...copy, inPlace(`… ${items.length - copy.length} more`)];
      copy.push(visit(item, depth));
    }
    return copy;
  }

  function record(value: JsonObject, depth: number): JsonObject {
    const copy: JsonObject = {};
    const keys = Object.keys(value);
    // Made-up fields must not crowd the real ones out of an audit log.
    if (value === root && keys.length > 1)
      keys.sort((a, b) => Number(firstKeys.includes(b)) - Number(firstKeys.includes(a)));
    for (const key of keys) {
      if (budget <= 0) return { ...copy, '…': inPlace('…') };
      const isHidden = isSecretName(key) || key === 'base64' || key === 'blob' || key === '__proto__';
      if (isHidden) budget--;
      copy[text(key)] = isHidden ? inPlace('[hidden]') : visit(value[key], depth);
    }
    return copy;
  }

  try {
    return { value: visit(root, 0), isWhole };
  } catch {
    return { value: '…', isWhole: false };
  }
}
