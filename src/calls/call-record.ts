export type Outcome = 'ok' | 'error' | 'refused' | 'timeout' | 'cancelled';

/** What `mcp-events` and the editor's sidebar say about a call. */
export interface CallRecord {
  id: string;
  type: string;
  name: string;
  uri?: string;
  caller: string;
  client?: string;
  startedAt: number;
  /** Shortened, with files as a line of text and secrets as "[hidden]". */
  arguments: unknown;
  /** Whether `arguments` is what the flow got, with nothing shortened or hidden. */
  argumentsAreWhole: boolean;
  /** The rest is absent while the call runs. */
  outcome?: Outcome;
  duration?: number;
  result?: unknown;
  error?: string;
  /** The node that failed or last had the message, as on the canvas. */
  nodeId?: string;
}
