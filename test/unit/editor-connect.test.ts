import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { isPrivateUrl, serverUrl } from '../../nodes/editor/connect/server-url';
import { SNIPPETS } from '../../nodes/editor/connect/snippets';

const url = 'http://localhost:1880/mcp';
const connection = { name: 'My Plant', url, token: 'secret' };
const headers = { Authorization: 'Bearer secret' };

describe('the set-up for clients', () => {
  it('has the form that each client documents', () => {
    assert.equal(
      SNIPPETS.claudeCode(connection),
      `claude mcp add --transport http my-plant ${url} --header "Authorization: Bearer secret"`,
    );
    assert.deepEqual(JSON.parse(SNIPPETS.vsCode(connection)), {
      servers: { 'my-plant': { type: 'http', url, headers } },
    });
    assert.deepEqual(JSON.parse(SNIPPETS.cursor(connection)), {
      mcpServers: { 'my-plant': { url, headers } },
    });
    assert.deepEqual(JSON.parse(SNIPPETS.claudeDesktop(connection)).mcpServers['my-plant'], {
      command: 'npx',
      args: ['-y', 'mcp-remote', url, '--allow-http', '--header', 'Authorization:${MCP_AUTHORIZATION}'],
      env: { MCP_AUTHORIZATION: 'Bearer secret' },
    });
  });

  it('has no sign-in for a server without a token', () => {
    for (const snippet of Object.values(SNIPPETS))
      assert.doesNotMatch(snippet({ name: '', url }), /authorization|key/i);
  });

  it('sends the token as X-API-Key behind Basic authentication', () => {
    for (const snippet of Object.values(SNIPPETS)) {
      const text = snippet({ ...connection, hasBasicAuth: true });
      assert.match(text, /X-API-Key/);
      assert.doesNotMatch(text, /Bearer/);
    }
  });

  it('reaches a shell as it was typed', function () {
    if (process.platform === 'win32') this.skip();
    const odd = { name: '$(echo name)', url: `${url}?a=1&b=2`, token: `a'b"c$HOME\`echo\`\\!` };
    const script = `claude() { printf '%s\\n' "$@"; }; ${SNIPPETS.claudeCode(odd)}`;
    const words = execFileSync('sh', ['-c', script], { encoding: 'utf8' }).trimEnd().split('\n');
    assert.deepEqual(words.slice(4), [
      'echo-name',
      odd.url,
      '--header',
      `Authorization: Bearer ${odd.token}`,
    ]);
  });
});

describe("a server's URL", () => {
  it("is the editor's origin with the full path", () => {
    assert.equal(serverUrl('http://pi:1880', '/api//mcp/', ''), 'http://pi:1880/api/mcp');
  });

  it('is the public URL, which gets the path if it has none', () => {
    assert.equal(serverUrl('http://pi:1880', '/mcp', 'https://example.com/'), 'https://example.com/mcp');
    assert.equal(
      serverUrl('http://pi:1880', '/mcp', 'https://example.com/plant'),
      'https://example.com/plant',
    );
  });

  it('is private without HTTPS, or on loopback', () => {
    const urls = [
      'http://example.com/mcp',
      'https://localhost:1880/mcp',
      'https://localhost.example.com/mcp',
    ];
    assert.deepEqual(urls.map(isPrivateUrl), [true, true, false]);
  });
});
