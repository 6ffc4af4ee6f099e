import {
  specTypeSchemas,
  type ClientCapabilities,
  type CreateMessageResult,
  type ElicitResult,
  type InputRequest,
  type ListRootsResult,
} from '@modelcontextprotocol/server';

/** What an `mcp-ask` node wants to know. */
export interface Question {
  key: string;
  request: InputRequest;
  timeoutMs: number;
}

export type Response = ElicitResult | CreateMessageResult | ListRootsResult;

export type Verdict =
  | { action: 'accept'; response: Response }
  | {
      action: 'decline' | 'cancel' | 'timeout' | 'invalid' | 'unsupported';
      reason: string;
      missingCapabilities?: ClientCapabilities;
    };

const RESPONSES = {
  'elicitation/create': specTypeSchemas.ElicitResult,
  'sampling/createMessage': specTypeSchemas.CreateMessageResult,
  'roots/list': specTypeSchemas.ListRootsResult,
};

/** Undefined if what the client sent is no answer to this request. */
export function verdictOf(request: InputRequest, sent: unknown): Verdict | undefined {
  const parsed = RESPONSES[request.method]['~standard'].validate(sent);
  if (parsed.issues) return undefined;
  const response = parsed.value as Response;
  const action = request.method === 'elicitation/create' ? response.action : 'accept';
  if (action === 'decline') return { action, reason: 'The user declined.' };
  if (action === 'cancel') return { action, reason: 'The user dismissed the question.' };
  return { action: 'accept', response };
}

/** The verdict for a client that cannot be asked this, if it cannot. */
export function unsupported(request: InputRequest, has: ClientCapabilities): Verdict | undefined {
  const lacks = (what: string, missingCapabilities: ClientCapabilities): Verdict => ({
    action: 'unsupported',
    reason: `The flow did not go ahead: it has to ask first, and this client does not support ${what}.`,
    missingCapabilities,
  });
  if (request.method === 'roots/list') return has.roots ? undefined : lacks('roots', { roots: {} });
  if (request.method === 'sampling/createMessage') {
    return has.sampling ? undefined : lacks('sampling', { sampling: {} });
  }
  const mode = request.params.mode ?? 'form';
  // A client that names no mode dates from when forms were the only one.
  const modes = has.elicitation && !has.elicitation.url ? { form: {} } : has.elicitation;
  return modes?.[mode as keyof typeof modes]
    ? undefined
    : lacks(`elicitation (${mode})`, { elicitation: { [mode]: {} } });
}
