import type { Outcome } from '../../../src/calls/call-record';
import { t } from '../host/i18n';
import { element } from './elements';

/** How a call ended and how long it took, with a dot in the colour of a node's status. */
export function outcomeView(outcome: Outcome | 'running', milliseconds?: number): JQuery {
  const words = [t(`outcomes.${outcome}`)];
  if (milliseconds !== undefined) {
    words.push(
      milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`,
    );
  }
  return element('span', 'mcp-outcome', words.join(' · ')).attr('data-outcome', outcome);
}
