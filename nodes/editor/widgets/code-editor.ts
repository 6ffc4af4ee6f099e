import { RED } from '../host/red';
import { element, valueOf } from './elements';
import { onResize } from './resize';

/** Adds Node-RED's code editor to `parent`, as the face of a hidden input. It ends when it is removed. */
export function addCodeEditor(parent: JQuery, source: JQuery, language: 'json' | 'handlebars'): void {
  const frame = document.createElement('div');
  $(frame).addClass('node-text-editor').appendTo(element('div', 'mcp-code-editor').appendTo(parent));
  const editor = RED.editor.createEditor({
    element: frame,
    mode: `ace/mode/${language}`,
    value: valueOf(source),
    stateId: false,
  });
  editor.on('change', () => source.val(editor.getValue()).trigger('change'));
  onResize($(frame), () => editor.resize());
  $(frame).on('remove', () => editor.destroy());
}
