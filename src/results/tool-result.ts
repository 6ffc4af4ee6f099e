import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import { formatBytes } from '../util/text';
import { isObject } from '../util/values';
import { FileEncoder, filesOf } from './outgoing-files';
import { toPlainJson } from './plain-json';
import { rawResult } from './raw-result';
import type { Answer, AnswerContext, OutgoingFile, Reply, Shape } from './reply';

export interface ToolShapeOptions {
  /** Says what is wrong with a result's data, if the tool has an output schema. */
  checkOutput?: (data: unknown) => string | undefined;
  defaultType?: string;
}

export function toolShape({ checkOutput, defaultType }: ToolShapeOptions): Shape {
  return (reply, context) => {
    const answer = build(reply, context, defaultType);
    const { isError, structuredContent } = answer.result as CallToolResult;
    if (!checkOutput || isError) return answer;
    const problem = isObject(structuredContent) ? checkOutput(structuredContent) : 'it must be an object';
    if (problem) throw new Error(`The flow's result does not fit the tool's output schema: ${problem}`);
    return answer;
  };
}

function build(reply: Reply, context: AnswerContext, defaultType?: string): Answer {
  if (reply.isRaw) return { result: rawResult(reply.payload, 'CallToolResult') };
  const files = filesOf(reply, defaultType);
  if (files) return fileAnswer(files, reply.linksFiles ?? false, context);

  if (reply.payload === undefined || reply.payload === null) return { result: { content: [] } };
  const data = toPlainJson(reply.payload);
  if (data === undefined) throw new Error(`msg.payload is a ${typeof reply.payload}, which cannot be sent`);
  const content = [{ type: 'text', text: typeof data === 'string' ? data : JSON.stringify(data) }];
  return { result: isObject(data) ? { content, structuredContent: data } : { content } };
}

function fileAnswer(files: OutgoingFile[], isLinked: boolean, context: AnswerContext): Answer {
  const encoder = new FileEncoder();
  const content = files.flatMap((file): ContentBlock[] => {
    const { name, mimeType, bytes } = file;
    const uri = context.keep(file, isLinked);
    return [
      isLinked
        ? { type: 'resource_link', uri, name, mimeType, size: bytes.length }
        : encoder.block(file, uri),
      // For the clients that ignore every block but text.
      { type: 'text', text: `File: ${name} (${mimeType}, ${formatBytes(bytes.length)}) ${uri}` },
    ];
  });
  return { result: { content }, attachments: encoder.attachments };
}
