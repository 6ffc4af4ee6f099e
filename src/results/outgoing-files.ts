import { isUtf8 } from 'node:buffer';
import { types } from 'node:util';
import type { BlobResourceContents, ContentBlock, TextResourceContents } from '@modelcontextprotocol/server';
import { extension } from 'mime-types';
import { bareName, decodeBase64, essenceOf, typeOfName, UNKNOWN_TYPE } from '../util/files';
import { randomId } from '../util/ids';
import { quote } from '../util/text';
import { isArray, isObject } from '../util/values';
import { bufferOf, toText } from './plain-json';
import type { OutgoingFile, Reply } from './reply';

/** Larger files are written to the socket piece by piece, and never exist as one string. */
const MAX_INLINE_BYTES = 48 * 1024;
const TEXTUAL = /^text\/|[/+](json|xml|yaml)$|^application\/(javascript|sql|toml|x-ndjson|x-sh|x-yaml)$/;
/** The image types that models read. Others make some clients fail, so they travel as plain files. */
const MODEL_IMAGE = /^image\/(png|jpeg|gif|webp)$/;

/** The files that a reply consists of, or undefined if it is anything else. */
export function filesOf(reply: Reply, defaultType?: string): OutgoingFile[] | undefined {
  const { payload, fileName } = reply;
  if (isArray(payload) && payload.length > 0 && payload.every(isFile)) {
    return payload.map((item) => toFile(item, reply, defaultType));
  }
  if (isFile(payload)) return [toFile(payload, reply, defaultType)];
  return fileName ? [toFile(Buffer.from(toText(payload)), reply, defaultType)] : undefined;
}

type FileValue = Uint8Array | { fileName: string; mimeType?: unknown; buffer?: unknown; base64?: unknown };

export function isFile(value: unknown): value is FileValue {
  if (ArrayBuffer.isView(value)) return types.isUint8Array(value);
  if (!isObject(value) || typeof value.fileName !== 'string') return false;
  return types.isUint8Array(value.buffer) || typeof value.base64 === 'string';
}

export function toFile(value: FileValue, reply: Reply, defaultType?: string): OutgoingFile {
  const object = types.isUint8Array(value) ? undefined : value;
  const givenName = bareName(reply.fileName ?? object?.fileName ?? '');
  const name = givenName || bareName(reply.path ?? '');
  const ownType = typeof object?.mimeType === 'string' ? object.mimeType : '';
  const mimeType =
    ownType || reply.mimeType || typeOfName(givenName) || defaultType || typeOfName(name) || UNKNOWN_TYPE;
  return {
    name: name || `file.${extension(mimeType) || 'bin'}`,
    isNamed: givenName !== '',
    mimeType,
    bytes: bytesOf(value),
  };
}

function bytesOf(value: FileValue): Buffer {
  const view = types.isUint8Array(value) ? value : value.buffer;
  // A copy, because the bytes outlive the message and a flow may reuse its Buffer.
  if (types.isUint8Array(view)) return Buffer.from(bufferOf(view));
  const { fileName, base64 } = value as { fileName: string; base64: string };
  const decoded = decodeBase64(base64);
  if (!decoded) throw new Error(`The base64 of the file ${quote(bareName(fileName))} is not valid base64`);
  return decoded.bytes;
}

/** Writes files into one result. */
export class FileEncoder {
  readonly attachments = new Map<string, Buffer>();

  contents(file: OutgoingFile, uri: string): TextResourceContents | BlobResourceContents {
    const { mimeType, bytes } = file;
    if (TEXTUAL.test(essenceOf(mimeType)) && isUtf8(bytes)) return { uri, mimeType, text: bytes.toString() };
    return { uri, mimeType, blob: this.base64(bytes) };
  }

  block(file: OutgoingFile, uri: string): ContentBlock {
    const mimeType = essenceOf(file.mimeType);
    if (MODEL_IMAGE.test(mimeType)) return { type: 'image', mimeType, data: this.base64(file.bytes) };
    if (mimeType.startsWith('audio/')) return { type: 'audio', mimeType, data: this.base64(file.bytes) };
    return { type: 'resource', resource: this.contents(file, uri) };
  }

  private base64(bytes: Buffer): string {
    if (bytes.length <= MAX_INLINE_BYTES) return bytes.toString('base64');
    // Hex digits are base64 too, so the stand-in passes the SDK's checks.
    const standIn = randomId();
    this.attachments.set(standIn, bytes);
    return standIn;
  }
}
