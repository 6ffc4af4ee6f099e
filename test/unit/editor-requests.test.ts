import assert from 'node:assert/strict';
import { eventsOf } from '../../nodes/editor/try-it/event-stream';
import { headersFor, requestFor } from '../../nodes/editor/try-it/requests';
import { prepareUri, UriTemplate } from '../../src/uris/uri-template';

describe('the requests of Try it', () => {
  it('repeat marked arguments as headers, in base64 where a header needs it', () => {
    const header = (name) => ({ 'x-mcp-header': name });
    const properties = {
      a: header('A'),
      b: header('B'),
      absent: header('C'),
      inner: { properties: { d: header('D') } },
    };
    const entry = { kind: 'tool', listing: { name: 'send', inputSchema: { properties } } };
    assert.deepEqual(headersFor(requestFor(entry, { a: 'Köln', b: 0, inner: { d: false } })), {
      'MCP-Protocol-Version': '2026-07-28',
      'Mcp-Method': 'tools/call',
      'Mcp-Name': 'send',
      'Mcp-Param-A': `=?base64?${Buffer.from('Köln').toString('base64')}?=`,
      'Mcp-Param-B': '0',
      'Mcp-Param-D': 'false',
    });
  });

  for (const [template, values] of [
    ['db://users/{id}/orders/{order}', { id: 'a/b c', order: '100%' }],
    ['docs://{+path}', { path: 'guides/größe.md' }],
    ['shop://items{?page,tags*}', { tags: ['a&b', 'c'] }],
    ['shop://items?all=1{&page}', { page: '2' }],
    ['tree://root{/steps*}', { steps: ['a', 'b'] }],
  ] as const) {
    it(`fill ${template} so that the flow gets the same values`, () => {
      const { params } = requestFor({ kind: 'template', listing: { uriTemplate: template } }, values);
      assert.deepEqual(new UriTemplate(template).match(prepareUri(params.uri)), values);
    });
  }

  it('read events however the stream is cut', async () => {
    const bytes = Buffer.from(
      ': keep-alive\n\nevent: message\r\ndata: {"a":"ü"}\r\n\r\ndata: one\ndata: two\n\n',
    );
    for (const size of [1, 7, bytes.length]) {
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
        bytes.subarray(at * size, (at + 1) * size),
      );
      const events = [];
      for await (const data of eventsOf(ReadableStream.from(chunks))) events.push(data);
      assert.deepEqual(events, ['{"a":"ü"}', 'one\ntwo']);
    }
  });
});
