import { randomUUID } from 'node:crypto';

/** 32 hex digits that cannot be guessed. Node.js draws UUIDs from a pool, which makes them cheap. */
export function randomId(): string {
  return randomUUID().replaceAll('-', '');
}
