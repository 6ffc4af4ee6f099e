import { hash, randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Caller } from '../calls/caller';
import { Refusal } from '../protocol/refusal';
import { quote } from '../util/text';
import { wordsOf } from '../util/values';
import { bearerTokenOf, challengeOf, type Authenticator } from './authenticator';
import { tokenProblem, type NamedToken } from './token-rules';

const OWN_TOKEN_NAME = 'server';
const EVERY_SCOPE = '*';
const WHERE =
  'Send it as "Authorization: Bearer <token>" or "X-API-Key: <token>". ' +
  "The token is shown in the Node-RED editor, in the edit dialog of this server's mcp-server node.";

export function generateToken(): string {
  return randomBytes(32).toString('base64url');
}

/** The server's own token, which has every scope, and its named ones. */
export class Tokens implements Authenticator {
  readonly challengeParameters = { realm: 'mcp' };
  /**
   * By the token's SHA-256. Tokens are never compared themselves, so the time that a look-up takes says nothing
   * about how close a guess was.
   */
  private readonly callers = new Map<string, Caller>();

  /** Throws if any token is unsafe. */
  constructor(ownToken: string, namedTokens: NamedToken[]) {
    this.add({ name: OWN_TOKEN_NAME, token: ownToken, scopes: EVERY_SCOPE }, 'The token');
    for (const named of namedTokens) this.add(named, `The token ${quote(named.name)}`);
  }

  identify(headers: IncomingHttpHeaders): Caller {
    const [bearer, apiKey] = [bearerTokenOf(headers), headers['x-api-key'] as string | undefined];
    const caller = this.find(bearer) ?? this.find(apiKey);
    if (caller) return caller;
    const wasSent = Boolean(bearer ?? apiKey);
    const challenge = challengeOf({
      ...this.challengeParameters,
      error: wasSent ? 'invalid_token' : undefined,
    });
    throw new Refusal(401, `${wasSent ? 'The token is wrong.' : 'This server needs a token.'} ${WHERE}`, {
      headers: { 'WWW-Authenticate': challenge },
    });
  }

  readmit({ id }: Caller): Caller | undefined {
    return this.callers.get(id);
  }

  private find(token: string | undefined): Caller | undefined {
    return token ? this.callers.get(hash('sha256', token)) : undefined;
  }

  private add({ name, token, scopes }: NamedToken, label: string): void {
    const id = hash('sha256', token);
    const problem = tokenProblem(token) ?? (this.callers.has(id) ? 'is the same as another' : undefined);
    if (problem) throw new Error(`${label} ${problem}`);
    const granted = wordsOf(scopes);
    const hasEveryScope = granted.includes(EVERY_SCOPE);
    this.callers.set(id, { id, hasEveryScope, auth: { type: 'token', name, scopes: granted } });
  }
}
