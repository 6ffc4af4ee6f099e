import type { Tool, ToolAnnotations } from '@modelcontextprotocol/server';
import { Checker } from '../arguments/checker';
import type { Flow, Limits } from '../calls/types';
import type { Shape } from '../results/reply';
import { toolShape } from '../results/tool-result';
import { Entry, type EntrySettings } from './entry';
import { assertValidName } from './names';

export interface ToolSettings extends EntrySettings, Limits, Omit<ToolAnnotations, 'title'> {
  toolName: string;
  inputSchema: string;
  outputSchema: string;
}

export class ToolEntry extends Entry<Tool> {
  readonly listing: Tool;
  readonly checker: Checker;
  readonly claims: [string, string][];
  /** Whether 2026 clients must repeat some arguments in headers. */
  readonly hasHeaderArguments: boolean;
  protected readonly shape: Shape;

  /** Throws what is wrong with the settings. */
  constructor(settings: ToolSettings, flow: Flow, defaultType?: string) {
    super('tool', settings.toolName, settings, flow);
    assertValidName('The tool name', this.name);
    this.claims = [[`tool ${this.name}`, `the tool name "${this.name}"`]];
    this.checker = new Checker('Input schema', settings.inputSchema);
    this.hasHeaderArguments = settings.inputSchema.includes('x-mcp-header');
    const output = outputChecker(settings.outputSchema);
    this.shape = toolShape({ defaultType, checkOutput: output && ((data) => output.check(data)) });

    const { callsPerMinute, callsAtOnce, readOnlyHint, destructiveHint, idempotentHint, openWorldHint } =
      settings;
    if (callsPerMinute || callsAtOnce) this.limits = { callsPerMinute, callsAtOnce };
    const hints = { readOnlyHint, destructiveHint, idempotentHint, openWorldHint };
    this.listing = {
      ...this.labels,
      inputSchema: this.checker.published,
      outputSchema: output?.published,
      annotations: Object.values(hints).some((hint) => hint !== undefined) ? hints : undefined,
    };
  }
}

/** A schema that says nothing is no schema: publishing it would forbid every result but an object. */
function outputChecker(text: string): Checker | undefined {
  const checker = new Checker('Output schema', text, { useDefaults: false });
  if (checker.hasFiles)
    throw new Error('Output schema: it cannot have a file field. Send the file as msg.payload');
  return checker.isEmpty ? undefined : checker;
}
