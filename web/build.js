// Bundles the page into one flat folder: `npm run build -- FOLDER`.
import { copyFile, mkdir, readFile, readdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import { build } from "esbuild";

/** Those of the libraries and fonts in the bundle, which must go wherever it does. */
async function licenses() {
  const { dependencies } = JSON.parse(await readFile("package.json", "utf8"));
  const texts = [];
  for (const name of Object.keys(dependencies)) {
    const files = await readdir(`node_modules/${name}`, { recursive: true });
    for (const file of files.filter((each) => path.basename(each).startsWith("LICENSE")).sort()) {
      texts.push(`==== ${name} ${dependencies[name]}: ${file}\n\n${await readFile(`node_modules/${name}/${file}`, "utf8")}`);
    }
  }
  return texts.join("\n");
}

if (process.argv.length !== 3) {
  process.stderr.write("usage: npm run build -- FOLDER\n");
  process.exit(2);
}
// npm moves to the package's folder, and a relative path is meant from where it was called.
const folder = path.resolve(process.env.INIT_CWD ?? ".", process.argv[2]);
await mkdir(folder, { recursive: true });

const { metafile } = await build({
  entryPoints: ["src/main.tsx", "src/styles/style.css", "src/icon.svg"],
  outdir: folder,
  // The portal lets browsers keep a file for good if its name has a hyphen.
  entryNames: "[name]-[hash]",
  chunkNames: "[name]-[hash]",
  assetNames: "[name]-[hash]",
  loader: { ".woff2": "file", ".svg": "copy" },
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
  logLevel: "warning",
});

const made = Object.keys(metafile.outputs).map((file) => path.basename(file));
const template = await readFile("src/index.html", "utf8");
const page = template.replace(/\{(\w+)\}/g, (_, stem) => made.find((name) => name.startsWith(`${stem}-`)));
await writeFile(path.join(folder, "index.html"), page);
await copyFile("../docs/openapi.yaml", path.join(folder, "openapi.yaml"));
await writeFile(path.join(folder, "licenses.txt"), await licenses());

for (const name of await readdir(folder)) {
  const isLeftOver = /-[A-Z0-9]{8}\.(js|css|svg|woff2)$/.test(name) && !made.includes(name);
  if (isLeftOver) await rm(path.join(folder, name));
}
