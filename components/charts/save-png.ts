import { saveAs } from "@/components/api";

/** Browsers refuse a canvas with a longer side. */
const LONGEST_SIDE = 16_000;

/** Paints the SVG at this address, at twice its size, and saves that. */
export async function savePng(svgUrl: string, fileName: string): Promise<void> {
  const response = await fetch(svgUrl);
  if (!response.ok) throw new Error((await response.json()).message);
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(await response.text())}`;
  await image.decode();

  const zoom = Math.min(2, LONGEST_SIDE / image.height);
  const canvas = Object.assign(document.createElement("canvas"), {
    width: image.width * zoom,
    height: image.height * zoom,
  });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("The browser could not paint this picture. Download it as SVG.");
  saveAs(png, fileName);
}
