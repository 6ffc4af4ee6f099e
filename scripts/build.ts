import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';

/** Node-RED finds the editor page, icons and locales only beside the registered file. */
const OUT = 'dist/nodes';

function compileRuntime(): void {
  const tsc = join(dirname(require.resolve('typescript/package.json')), 'bin/tsc');
  execFileSync(process.execPath, [tsc], { stdio: 'inherit' });
}

function bundle(entry: string): string {
  const options = { bundle: true, minify: true, write: false, target: 'es2022' } as const;
  return buildSync({ entryPoints: [entry], ...options }).outputFiles[0]?.text ?? '';
}

/** Fills in the rows that several forms share. */
function withRows(html: string): string {
  return html.replace(/<!-- row: (\w+) -->/g, (_marker, name: string) =>
    readFileSync(`nodes/editor/form-rows/${name}.html`, 'utf8'),
  );
}

/** Wraps the same-named file of every node type in the script tag that the editor looks for. */
function collect(file: string, attribute: string): string {
  const types = readdirSync('nodes').filter((folder) => folder.startsWith('mcp-'));
  const content = (type: string): string => readFileSync(join('nodes', type, file), 'utf8');
  return types
    .map((type) => `<script type="text/html" ${attribute}="${type}">\n${content(type)}</script>\n`)
    .join('');
}

function assembleEditor(): void {
  const style = `<style>${bundle('nodes/editor/style.css')}</style>\n`;
  const script = `<script type="text/javascript">${bundle('nodes/editor/index.ts')}</script>\n`;
  writeFileSync(`${OUT}/index.html`, style + withRows(collect('form.html', 'data-template-name')) + script);
  cpSync('icons', `${OUT}/icons`, { recursive: true });
  cpSync('nodes/locales', `${OUT}/locales`, { recursive: true });
  writeFileSync(`${OUT}/locales/en-US/index.html`, collect('help.html', 'data-help-name'));
}

rmSync('dist', { recursive: true, force: true });
compileRuntime();
assembleEditor();
