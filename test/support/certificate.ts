import { generateKeyPairSync, sign } from 'node:crypto';

const hex = (text) => Buffer.from(text, 'hex');
const der = (tag, ...parts) => {
  const body = Buffer.concat(parts);
  const length =
    body.length < 128
      ? [body.length]
      : body.length < 256
        ? [0x81, body.length]
        : [0x82, body.length >> 8, body.length & 255];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
};
const sequence = (...parts) => der(0x30, ...parts);

/** A certificate for 127.0.0.1, written out here so that the tests need neither openssl nor a committed key. */
export function selfSignedCertificate() {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const ecdsaWithSha256 = sequence(hex('06082a8648ce3d040302'));
  const name = sequence(der(0x31, sequence(hex('0603550403'), der(0x0c, Buffer.from('test')))));
  const validity = sequence(der(0x17, Buffer.from('200101000000Z')), der(0x17, Buffer.from('491231000000Z')));
  const loopbackAsAltName = der(
    0xa3,
    sequence(sequence(hex('0603551d11'), der(0x04, sequence(hex('87047f000001'))))),
  );
  const version3AndSerial = hex('a003020102020101');
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const body = sequence(version3AndSerial, ecdsaWithSha256, name, validity, name, key, loopbackAsAltName);
  const certificate = sequence(body, ecdsaWithSha256, der(0x03, hex('00'), sign('sha256', body, privateKey)));
  return {
    cert: `-----BEGIN CERTIFICATE-----\n${certificate.toString('base64').replace(/.{64}/g, '$&\n').trim()}\n-----END CERTIFICATE-----\n`,
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
}
