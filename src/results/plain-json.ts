import { types } from 'node:util';
import { messageOf, shorten } from '../util/text';
import type { JsonObject } from '../util/values';

const MAX_DEPTH = 128;

/**
 * A copy of a flow's value that JSON can carry whole. Function nodes make values in another realm, where
 * `instanceof` fails, hence `util.types`.
 */
export function toPlainJson(root: unknown, { keepsBytes = false } = {}): unknown {
  const parents: object[] = [];
  const path: (string | number)[] = [];

  function child(key: string | number, value: unknown): unknown {
    if (typeof value !== 'object') return scalar(value);
    path.push(key);
    const copy = convert(value);
    path.pop();
    return copy;
  }

  function convert(value: unknown): unknown {
    if (typeof value !== 'object' || value === null) return scalar(value);
    if (parents.includes(value)) {
      throw new Error(
        `msg.payload contains itself at ${shorten(path.join('.'), 200)}: JSON cannot hold a cycle`,
      );
    }
    if (parents.length >= MAX_DEPTH)
      throw new Error(`msg.payload is nested more than ${MAX_DEPTH} levels deep`);
    parents.push(value);
    const copy = Array.isArray(value) ? list(value) : special(value);
    parents.pop();
    return copy;
  }

  function list(items: unknown[]): unknown[] {
    const copy: unknown[] = [];
    for (let index = 0; index < items.length; index++) copy.push(child(index, items[index]) ?? null);
    return copy;
  }

  function special(value: object): unknown {
    if (ArrayBuffer.isView(value)) {
      const isBytes = types.isUint8Array(value) || types.isDataView(value);
      if (!isBytes) return list(Array.from(value as Int32Array));
      return keepsBytes ? bufferOf(value) : bufferOf(value).toString('base64');
    }
    if ('toJSON' in value && typeof value.toJSON === 'function') return convert((value as Date).toJSON());
    // The cheap test first: most objects are plain, and `util.types` crosses into C++.
    if (Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) !== null) {
      if (types.isMap(value)) return record(Object.fromEntries(value as Map<string, unknown>));
      if (types.isSet(value)) return list([...value]);
      if (types.isAnyArrayBuffer(value)) return Buffer.from(value).toString('base64');
      if (types.isNativeError(value)) return { message: messageOf(value) };
    }
    return record(value as JsonObject);
  }

  function record(value: JsonObject): JsonObject {
    // Spreading keeps a key named __proto__ as data, which assigning to a new object would not.
    const copy = { ...value };
    for (const key in copy) {
      const member = copy[key];
      const converted = child(key, member);
      if (converted === undefined) delete copy[key];
      else if (converted !== member) copy[key] = converted;
    }
    return copy;
  }

  return convert(root);
}

function scalar(value: unknown): unknown {
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (typeof value === 'bigint') return value.toString();
  return typeof value === 'function' || typeof value === 'symbol' ? undefined : value;
}

export function bufferOf(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}

/** Text as it is, nothing as "", and anything else as its JSON. */
export function toText(value: unknown): string {
  if (typeof value === 'string') return value;
  return value === undefined || value === null ? '' : (JSON.stringify(toPlainJson(value)) ?? '');
}
