// Usage: node speedscope.cjs FOLDER_OF_SPEEDSCOPE FILE
// Prints what speedscope reads from a file: each profile's name, then its stacks in order of time,
// as "outer;inner NANOSECONDS". Whatever speedscope warns of is a failure.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const [folder, file] = process.argv.slice(2);
const release = path.join(folder, "dist", "release");
const fail = (message) => {
  console.error(message);
  process.exit(1);
};
// It remarks on every end event that does not repeat the arguments of its begin.
const warn = (message) => /Ending .* instead/.test(message) || fail(message);
const page = vm.createContext({ console: { log() {}, warn, error: fail }, TextDecoder });

// speedscope is published as two bundles for a browser. The main one ends in a list of modules to
// start, which would draw the page, so that list is emptied.
for (const prefix of ["speedscope.", "import."]) {
  const name = fs.readdirSync(release).find((n) => n.startsWith(prefix) && n.endsWith(".js"));
  const source = fs.readFileSync(path.join(release, name), "utf8");
  vm.runInContext(source.replace(/\[[^[\]]*\], null\)\s*(\/\/.*\s*)?$/, "[], null)"), page);
}
const { modules } = page.parcelRequire;
const importer = page.parcelRequire(
  Object.keys(modules).find((id) => `${modules[id][0]}`.includes("importProfileGroupFromText=")),
);

importer.importProfileGroupFromText(path.basename(file), fs.readFileSync(file, "utf8")).then((group) => {
  for (const profile of group.profiles) {
    const scale = profile.getWeightUnit() === "microseconds" ? 1000 : 1;
    const stack = [];
    let since = 0;
    const moveTo = (time) => {
      const ns = Math.round((time - since) * scale);
      if (stack.length > 0 && ns > 0) console.log(`${stack.join(";")} ${ns}`);
      since = time;
    };
    console.log(`# ${profile.getName()}`);
    profile.forEachCall(
      (node, time) => (moveTo(time), stack.push(node.frame.name.split(" {")[0])),
      (_, time) => (moveTo(time), stack.pop()),
    );
  }
}, fail);
