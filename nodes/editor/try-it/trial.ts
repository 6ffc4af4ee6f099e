import type { Outcome } from '../../../src/calls/call-record';
import { messageOf } from '../../../src/util/text';
import { isObject, type JsonObject } from '../../../src/util/values';
import { asText } from '../host/settings';
import { element, note, problem } from '../widgets/elements';
import { outcomeView } from '../widgets/outcome';
import { askQuestion } from './question';
import { readRequest, type McpRequest } from './requests';
import { resultView } from './result-view';
import { send } from './rpc';

const MAX_LOG_LINES = 100;

/** One call from the editor, shown as it goes: progress, log lines, questions, and then the result. */
export class Trial {
  private readonly status = element('div').attr('role', 'status');
  private readonly progress = element('div', 'mcp-progress');
  private readonly log = element('div', 'mcp-log');
  private readonly cancellation = new AbortController();
  readonly view = element('div', 'mcp-trial').append(this.status, this.progress, this.log);

  constructor(private readonly serverId: string) {}

  /** Takes a promise, since reading the picked files takes time and can fail. Never rejects. */
  async run(request: Promise<McpRequest>): Promise<void> {
    const startedAt = performance.now();
    let outcome: Outcome;
    this.status.append(outcomeView('running'));
    try {
      const result = await this.converse(await request);
      this.view.append(resultView(result, (uri) => send(this.serverId, readRequest(uri))));
      outcome = result.isError ? 'error' : 'ok';
    } catch (error) {
      outcome = this.cancellation.signal.aborted ? 'cancelled' : 'error';
      if (outcome === 'error') this.view.append(problem(messageOf(error)));
    }
    this.progress.remove();
    this.status.empty().append(outcomeView(outcome, performance.now() - startedAt));
    this.view[0]?.scrollIntoView({ block: 'nearest' });
  }

  cancel(): void {
    this.cancellation.abort();
  }

  /** A flow asks by ending the request early. It goes on when the request is repeated with the answers. */
  private async converse(request: McpRequest): Promise<JsonObject> {
    const { signal } = this.cancellation;
    const result = await send(this.serverId, request, {
      signal,
      onNotification: (method, params) => this.showNotification(method, params),
    });
    if (result.resultType !== 'input_required') return result;

    const inputResponses: JsonObject = {};
    for (const [key, question] of Object.entries(
      isObject(result.inputRequests) ? result.inputRequests : {},
    )) {
      if (!isObject(question) || !isObject(question.params)) continue;
      inputResponses[key] = await askQuestion(this.view, question.params, signal);
    }
    const repeated = {
      ...request,
      params: { ...request.params, inputResponses, requestState: result.requestState },
    };
    if (!signal.aborted) return this.converse(repeated);
    // There is no request to abort while a question is open, so the flow is told that it was cancelled.
    await send(this.serverId, repeated);
    throw signal.reason;
  }

  private showNotification(method: unknown, params: JsonObject): void {
    if (method === 'notifications/progress') {
      const { progress, total, message } = params;
      const bar = element('progress');
      if (total !== undefined) bar.attr({ max: asText(total), value: asText(progress) });
      const amount = [progress, total].map(asText).filter(Boolean).join(' / ');
      this.progress.empty().append(bar, note(asText(message) || amount));
    } else if (method === 'notifications/message') {
      this.log.append(note(`${asText(params.level)}: ${asText(params.data)}`));
      this.log.children().slice(0, -MAX_LOG_LINES).remove();
    }
  }
}
