import { isObject, type JsonObject } from '../../../src/util/values';
import { t } from '../host/i18n';
import { asText } from '../host/settings';
import { element, submitButton, textButton } from '../widgets/elements';
import { schemaForm } from './schema-form';

/** Any other scheme, such as javascript:, could act with the editor's rights. */
function linkTo(url: string): JQuery {
  if (!/^https?:\/\//i.test(url)) return element('code', '', url);
  return element('a', '', url).attr({ href: url, target: '_blank', rel: 'noopener noreferrer' });
}

/** Puts a flow's question to the person, and returns the answer as the protocol wants it. */
export function askQuestion(parent: JQuery, question: JsonObject, signal: AbortSignal): Promise<JsonObject> {
  const isLink = question.mode === 'url';
  const form = schemaForm(isObject(question.requestedSchema) ? question.requestedSchema : {}, {});
  // A question is put only once, so the browser keeps an incomplete answer from being sent.
  form.box.find('[aria-required="true"]').prop('required', true);
  const panel = element('form', 'mcp-question').appendTo(parent);
  return new Promise<JsonObject>((resolve) => {
    const accept = submitButton(t('try.accept'));
    const decline = textButton(t('try.decline'), () => resolve({ action: 'decline' }));
    panel.append(
      element('p', '', asText(question.message)),
      isLink ? element('p').append(linkTo(asText(question.url))) : form.box,
      element('div', 'mcp-actions').append(accept, decline),
    );
    panel.on('submit', (event) => {
      event.preventDefault();
      resolve(form.read().then((content) => ({ action: 'accept', content: isLink ? undefined : content })));
    });
    signal.addEventListener('abort', () => resolve({ action: 'cancel' }));
    // Not the Accept button: a key that is still held from Run must not answer the question.
    panel.attr('tabindex', -1).trigger('focus');
  }).finally(() => panel.remove());
}
