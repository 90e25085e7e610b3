import fc from "fast-check";
import { expect, test } from "vitest";
import { Holdings, type LayeredImage, partsFinder } from "./holdings";

/** A layer named "7" takes 7 bytes. */
const imageOf = (layers: number[]): LayeredImage => ({
  layers: layers.map(String),
  bytes: layers.reduce((sum, bytes) => sum + bytes, 0),
});
const stacksOf = (layers: number[]): number[][] => layers.map((_, top) => layers.slice(0, top + 1));
const BASE = [500, 100];

function holdingsOf(known: number[][], images: number[][]) {
  const partsOf = partsFinder([BASE, ...known].map(imageOf), [imageOf(BASE)]);
  const parts = images.map((layers) => partsOf([imageOf(layers)]));
  const holdings = new Holdings();
  for (const each of parts) holdings.add(each);
  return { holdings, parts };
}

function bytesOnDisk(images: number[][]): number {
  const stored = new Map(images.flatMap(stacksOf).map((stack) => [stack.join(), stack]));
  return [...stored.values()].reduce((sum, stack) => sum + (stack.length > BASE.length ? (stack.at(-1) ?? 0) : 0), 0);
}

const images = fc.array(
  fc.array(fc.constantFrom(1, 20, 300), { minLength: 1, maxLength: 4 }).map((own) => [...BASE, ...own]),
  { maxLength: 8 },
);

test("with the build cache's images known, each layer counts once, the base never, and until its last holder goes", () => {
  const property = fc.property(images, (all) => {
    const { holdings, parts } = holdingsOf(all.flatMap(stacksOf), all);
    parts.forEach((each, gone) => {
      expect(holdings.bytes).toBe(bytesOnDisk(all.slice(gone)));
      holdings.remove(each);
    });
    expect(holdings.bytes).toBe(0);
  });
  fc.assert(property, { seed: 9 });
});

test("with only whole images known, the total is never too low, and still leaves out the base", () => {
  const property = fc.property(images, (all) => {
    const { bytes } = holdingsOf(all, all).holdings;
    expect(bytes).toBeGreaterThanOrEqual(bytesOnDisk(all));
    expect(bytes).toBeLessThanOrEqual(all.reduce((sum, image) => sum + bytesOnDisk([image]), 0));
  });
  fc.assert(property, { seed: 9 });
});
