import fc from "fast-check";
import { expect, it } from "vitest";
import { isPublicAddress } from "../engine/host/public-address";
import { looksPublic } from "./places";

const each = (written: string) => written.trim().split(/\s+/);

it.each(
  each(String.raw`
  /srv/code ../code owner/name ~/code file:///srv/code file://example.org/srv ext::sh
  ssh://example.org/a git@example.org:a/b example.org:a/b git://example.org/a git+https://example.org/a
  http://localhost/a http://LOCALHOST./a http://a.localhost/a http://gitea:3000/a http://printer.local/a http://db.internal/a
  http://127.0.0.1/a http://127.1/a http://2130706433/a http://0x7f.1/a http://0177.0.0.1/a http://0/a http://%31%32%37.1/a
  http://10.1.2.3/a http://172.31.0.1/a http://192.168.1.1/a http://169.254.169.254/a http://100.100.100.200/a
  http://[::1]/a http://[::]/a http://[::ffff:127.0.0.1]/a http://[fe80::1]/a http://[fd00::1]/a http://[64:ff9b::a00:1]/a
  http://[2002:7f00:1::]/a http://example.org\@127.0.0.1/a http://example.org#@127.0.0.1/a http://example.org@127.0.0.1/a`),
)("%s does not look public", (place) => {
  expect(looksPublic(place)).toBe(false);
});

it.each(
  each("https://example.org HTTPS://Code.Example.org:8443/a/b.git http://172.32.0.1/a?b=c http://[2606:4700::1]/a"),
)("%s looks public", (place) => {
  expect(looksPublic(place)).toBe(true);
});

it("reads an IPv4 address alike in every notation, and takes none inside an IPv6 one for public", () => {
  const check = (number: number) => {
    const dotted = [24, 16, 8, 0].map((shift) => (number >>> shift) & 255).join(".");
    const hosts = [dotted, String(number), `0x${number.toString(16)}`, `0${number.toString(8)}`];
    expect(hosts.map((host) => looksPublic(`http://${host}/a`))).toEqual(Array(4).fill(isPublicAddress(dotted)));
    expect(isPublicAddress(`::ffff:${dotted}`)).toBe(false);
  };
  fc.assert(fc.property(fc.integer({ min: 0, max: 2 ** 32 - 1 }), check), { seed: 1 });
});
