import type { Prompt } from '@modelcontextprotocol/server';
import { Checker } from '../arguments/checker';
import type { Flow, Invocation } from '../calls/types';
import { promptShape } from '../results/prompt-result';
import type { Shape } from '../results/reply';
import { isArray, type JsonObject } from '../util/values';
import { Entry, type EntrySettings } from './entry';
import { assertValidName } from './names';

export interface PromptSettings extends EntrySettings {
  promptId: string;
  arguments: string;
  lookup: boolean;
}

export class PromptEntry extends Entry<Prompt> {
  readonly listing: Prompt;
  readonly checker: Checker;
  readonly claims: [string, string][];
  readonly hasLookup: boolean;
  protected readonly shape: Shape;

  /** Throws what is wrong with the settings. */
  constructor(settings: PromptSettings, flow: Flow) {
    super('prompt', settings.promptId, settings, flow);
    assertValidName('The prompt id', this.name);
    this.claims = [[`prompt ${this.name}`, `the prompt id "${this.name}"`]];
    this.checker = new Checker('Arguments', settings.arguments);
    this.hasLookup = settings.lookup;
    this.shape = promptShape(settings.description);
    const { required } = this.checker.published;
    this.listing = {
      ...this.labels,
      arguments: this.checker.fields.map(([name, schema]) => ({
        name,
        description: schema.description as string | undefined,
        required: isArray(required) && required.includes(name) && schema.default === undefined,
      })),
    };
  }

  /** Clients send "" for a box that the person left empty. */
  override invoke(values: JsonObject): Invocation {
    return super.invoke(Object.fromEntries(Object.entries(values).filter(([, value]) => value !== '')));
  }
}
