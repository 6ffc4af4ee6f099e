const SECRET =
  /authorization|cookie|token(?!s)|secret|pass(word|wd|phrase|code)|credential|signature|jwt|session.?id|(api|access|private|auth|subscription).?key|^(x-)?(auth|pin|pwd)$|^x-.*-key$/i;

/** Whether a header or field of this name is likely to hold a credential. */
export function isSecretName(name: string): boolean {
  return SECRET.test(name.length > 100 ? name.slice(0, 100) : name);
}
