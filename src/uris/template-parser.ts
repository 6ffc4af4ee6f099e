import { quote } from '../util/text';
import { canonical, foldHost, hasScheme } from './canonical';

export interface Variable {
  name: string;
  /** What stands before the value, such as the slash of `{/name}`. */
  lead: string;
  /** Characters that end the value. */
  stops: string;
  optional: boolean;
  /** What separates the values of a list, as in `{/name*}`. */
  separator?: string;
}

/** Literal text or a variable. */
export type Part = string | Variable;

export interface ParsedTemplate {
  parts: Part[];
  /** The variables of `{?a,b}` and `{&c}`, which match in any order. */
  query: { name: string; isList: boolean }[];
}

const EXPRESSION = /^([+#./;?&]?)(.*)$/s;
const VARIABLE = /^([A-Za-z0-9_][\w.-]*)(\*|:\d{1,4})?$/;

/** Reads an RFC 6570 template, of which a plain URI is the simplest. Throws what is wrong with it. */
export function parseTemplate(text: string): ParsedTemplate {
  if (!hasScheme(text)) throw new Error('it must start with a scheme, as in "plant://line/{id}"');
  const template: ParsedTemplate = { parts: [], query: [] };
  const folded = foldHost(text.replace(/\{[^{}]*\}/g, (found) => (/^\{[/?#]/.test(found) ? '/{}' : '{}')));
  const literals = folded.split('{}');
  const expressions = [...text.matchAll(/\{([^{}]*)\}/g)].map((match) => match[1] ?? '');

  literals.forEach((literal, index) => {
    if (/[{}]/.test(literal)) throw new Error('each { needs its }, with a variable name between them');
    const expression = expressions[index];
    const ownText = /^[/?#]/.test(expression ?? '') ? literal.slice(0, -1) : literal;
    if (ownText) template.parts.push(canonical(ownText));
    if (expression !== undefined) addExpression(template, expression);
  });
  return template;
}

function addExpression({ parts, query }: ParsedTemplate, expression: string): void {
  const [, operator = '', list = ''] = EXPRESSION.exec(expression) ?? [];
  list.split(',').forEach((spec, index) => {
    const [, name, modifier] = VARIABLE.exec(spec) ?? [];
    if (!name || name === '__proto__') {
      throw new Error(`${quote(spec)} is not a variable name: use letters, digits and _`);
    }
    if ([...parts, ...query].some((part) => typeof part !== 'string' && part.name === name)) {
      throw new Error(`the variable "${name}" appears twice`);
    }
    const isList = modifier === '*';
    if (operator === '?' || operator === '&') query.push({ name, isList });
    else parts.push(variableFor(operator, name, index === 0, isList));
  });
}

function variableFor(operator: string, name: string, isFirst: boolean, isList: boolean): Variable {
  if (operator === '' || operator === '+' || operator === '#') {
    const lead = isFirst ? operator.replace('+', '') : ',';
    const stops = operator === '' ? '/?#' : '';
    return { name, lead, stops, optional: operator === '#', separator: isList ? ',' : undefined };
  }
  const lead = operator === ';' ? `;${name}=` : operator;
  const ends = `/?#${operator}`;
  const stops = isList ? ends.replaceAll(operator, '') : ends;
  return { name, lead, stops, optional: true, separator: isList ? lead : undefined };
}
