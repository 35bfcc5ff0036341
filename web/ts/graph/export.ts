// Saves what the engine has drawn as a file.
import { download } from "../download";
import { siteUrl } from "../site";

const PNG_SCALE = 2;
/** What every browser's canvas can hold. */
const MOST_PIXELS = 16_000_000;
const LONGEST_SIDE = 16_000;
const FONTS = {
  "Inter Variable": "inter-latin-wght-normal.woff2",
  "JetBrains Mono Variable": "jetbrains-mono-latin-wght-normal.woff2",
};

/** `text` is SVG unless the format is `dot`. */
export async function saveGraph(name: string, format: "svg" | "png" | "dot", text: string): Promise<void> {
  download(`${name}.${format}`, format === "png" ? await paint(text) : text);
}

async function paint(svg: string): Promise<Blob> {
  // An image cannot reach the page's fonts, so it has to carry them.
  const faces = await Promise.all(Object.entries(FONTS).map(([family, file]) => fontFace(family, file)));
  const source = new Blob([svg.replace(">", `><style>${faces.join("")}</style>`)], { type: "image/svg+xml" });
  const image = new Image();
  image.src = await dataUrl(source);
  await image.decode();
  const { width, height } = image;
  const scale = Math.min(PNG_SCALE, Math.sqrt(MOST_PIXELS / width / height), LONGEST_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

/** If it cannot be had, the picture makes do with the system's fonts. */
async function fontFace(family: string, file: string): Promise<string> {
  const font = await fetch(siteUrl(file)).then(
    (response) => response.blob(),
    () => undefined,
  );
  return font ? `@font-face{font-family:"${family}";font-weight:400 700;src:url(${await dataUrl(font)})}` : "";
}

function dataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.readAsDataURL(blob);
  });
}
