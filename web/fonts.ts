// Cuts the fonts down to the weights and features that the styles use. Every character stays.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import subsetFont from "subset-font";

/** static/theme.css names the same weights. */
const FONTS = [
  { name: "inter", lightest: 400, keepFeatures: ["kern", "tnum"] },
  { name: "jetbrains-mono", lightest: 300, keepFeatures: [] },
];
const HEAVIEST = 700;
const EVERY_CHARACTER = Array.from({ length: 0xd800 }, (_, code) => String.fromCharCode(code)).join("");

export async function writeFonts(site: string): Promise<void> {
  for (const { name, lightest, keepFeatures } of FONTS) {
    const file = `${name}-latin-wght-normal.woff2`;
    const whole = readFileSync(join(import.meta.dirname, `../node_modules/@fontsource-variable/${name}/files`, file));
    const variationAxes = { wght: { min: lightest, max: HEAVIEST } };
    const options = { targetFormat: "woff2", keepFeatures, variationAxes } as const;
    writeFileSync(join(site, file), await subsetFont(whole, EVERY_CHARACTER, options));
  }
}
