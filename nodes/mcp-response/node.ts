import { z } from 'zod';
import type { Action, Receipt } from '../../src/calls/calls';
import { canvasIdOf, type FlowNode, type Message, type NodeConfig } from '../../src/host/node-red';
import { NodeStatus } from '../../src/host/node-status';
import { choice, readProperties, template } from '../../src/host/properties';
import type { Runtime } from '../../src/host/runtime';
import { startStep } from '../../src/host/step-node';
import { messageOf } from '../../src/util/text';
import { isObject } from '../../src/util/values';

const Properties = z.object({
  format: choice('auto', 'raw'),
  outcome: choice('auto', 'success', 'error', 'notFound'),
  files: choice('embed', 'link'),
  fileName: template(),
});

const MISSED: Record<NonNullable<Receipt['missed']>, [status: string, why: string]> = {
  ok: ['second reply', 'the call was already answered'],
  error: ['late reply', 'the call had already failed'],
  refused: ['late reply', 'the call had been refused'],
  timeout: ['late reply', 'the call had timed out'],
  cancelled: ['late reply', 'the client had cancelled the call'],
  unknown: ['unknown reply', 'the message belongs to no open call. Keep msg.mcp or msg._msgid on it'],
};

export function startResponse(node: FlowNode, config: NodeConfig, runtime: Runtime): void {
  const status = new NodeStatus(node);
  startStep(node, status, () => {
    const settings = readProperties(Properties, config);
    return async (msg) => {
      const action = actionFor(msg, settings, canvasIdOf(node));
      const { missed, error } = await runtime.command(msg, action);
      if (missed) node.warn(`Dropped: ${MISSED[missed].join(', since ')}.`);
      const isAnswer = 'reply' in action && !error;
      status.finish(
        missed ? MISSED[missed][0] : isAnswer ? 'answered' : 'failed the call',
        isAnswer && !missed,
      );
      if (error) throw new Error(error);
    };
  });
}

function actionFor(msg: Message, settings: z.output<typeof Properties>, nodeId: string): Action {
  const { outcome, format, files, fileName } = settings;
  const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value) || undefined;
  if (outcome === 'success' || (outcome === 'auto' && !msg.error)) {
    const naming = {
      mimeType: textOf(msg.mimeType),
      path: textOf(msg.filename),
      fileName: textOf(fileName?.(msg)),
    };
    return {
      reply: {
        payload: msg.payload,
        isRaw: format === 'raw',
        linksFiles: files === 'link',
        nodeId,
        ...naming,
      },
    };
  }
  const { code, message, source } = isObject(msg.error) ? msg.error : ({} as Record<string, unknown>);
  const isNotFound = outcome === 'notFound' || code === 'NOT_FOUND';
  const cause = isNotFound ? (message ?? textOf(msg.error) ?? 'Not found.') : msg.error || msg.payload;
  const hasWords = cause !== undefined && cause !== null && cause !== true && cause !== '';
  return {
    failure: {
      outcome: 'error',
      message: hasWords ? messageOf(cause) : 'The flow reported an error.',
      isNotFound,
      nodeId: (isObject(source) && textOf(source.id)) || nodeId,
    },
  };
}
