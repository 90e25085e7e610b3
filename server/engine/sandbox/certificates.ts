import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { rootCertificates } from "node:tls";
import type { Language } from "../languages/recipe";

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?-----END [A-Z ]*PRIVATE KEY-----/g;
const CA_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO"];

const JKS = { magic: 0xfeedfeed, version: 2, trustedCertificate: 2, password: "changeit", salt: "Mighty Aphrodite" };

function unsigned(bytes: number, value: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

/** The certificates as a Java key store. A JVM reads no PEM, and keytool would start once for each of them. */
function javaTrustStore(pem: string): Buffer {
  const text = (value: string): Buffer[] => [unsigned(2, value.length), Buffer.from(value)];
  const entries = Array.from(pem.matchAll(/-----BEGIN CERTIFICATE-----([^-]+)/g), ([, base64 = ""], index) => {
    const certificate = Buffer.from(base64, "base64");
    const createdAt = Buffer.alloc(8);
    const heading = [unsigned(4, JKS.trustedCertificate), ...text(`ca${index}`), createdAt, ...text("X.509")];
    return Buffer.concat([...heading, unsigned(4, certificate.length), certificate]);
  });
  const store = Buffer.concat([...[JKS.magic, JKS.version, entries.length].map((n) => unsigned(4, n)), ...entries]);
  const password = Buffer.from(JKS.password, "utf16le").swap16();
  return Buffer.concat([store, createHash("sha1").update(password).update(JKS.salt).update(store).digest()]);
}

/** The usual roots and the bundle's, by file name. A bundle that was made for a server may also hold its key. */
export async function certificateFiles(bundle: string, language: Language): Promise<Record<string, string | Buffer>> {
  const own = (await readFile(bundle, "utf8")).replace(PRIVATE_KEY, "");
  const pem = [...rootCertificates, own].join("\n");
  return { ca: pem, ...(language === "java" && { jks: javaTrustStore(pem) }) };
}

/** The shell command after which a step's tools trust the certificate files in this folder. */
export function trustCertificates(folder: string, language: Language): string {
  const variables = [
    ...CA_VARIABLES.map((name) => `${name}=${folder}/ca`),
    ...(language === "java" ? [`JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -Djavax.net.ssl.trustStore=${folder}/jks"`] : []),
  ];
  return `export ${variables.join(" ")}`;
}
