// What the real-editor tests run: the editors, and the extension as it is packaged.

import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { parseArgs } from "node:util";
import { buildServer, packageExtension, ROOT } from "../../client/scripts/vsix";
import { packagePython } from "./python";

export interface Tools {
  /** A temporary folder, which is also the editors' home. */
  home: string;
  /** A copy of `examples/`. */
  project: string;
  /** Node, and the arguments that start code-server with the extension installed. */
  codeServer: [string, ...string[]];
  /** The server inside the installed extension. */
  server: string;
  nvim: string;
  chromium: string;
}

/** `--vsix FILE` tests that package, and `--binary FILE` that server. Otherwise a debug server is built. */
export async function prepare(): Promise<Tools> {
  if (process.platform === "win32") throw new Error("code-server does not run on Windows; use WSL");
  const { values } = parseArgs({ options: { vsix: { type: "string" }, binary: { type: "string" } } });
  const installed = execFileSync("sh", [path.join(__dirname, "setup.sh")], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [prefix = "", nvim = "", chromium = ""] = installed.split("\n");

  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "trainlint-editors-")));
  process.on("exit", () => spawnSync("rm", ["-rf", home]));
  const project = path.join(home, "道路 scenes");
  fs.cpSync(path.join(ROOT, "examples"), project, { recursive: true });

  const out = path.join(home, "trainlint.vsix");
  const vsix = values.vsix ?? (await packageExtension(values.binary ?? buildServer([]), { out }));
  const extensions = path.join(home, "extensions");
  fs.writeFileSync(path.join(home, "config.yaml"), "auth: none\n");
  // The `code-server` wrapper would take Node from PATH, and split the arguments at spaces.
  const node = path.join(prefix, "bin/node");
  const args = [
    path.join(prefix, "share/code-server/out/node/entry.js"),
    ...["--config", path.join(home, "config.yaml")],
    ...["--user-data-dir", path.join(home, "data")],
    ...["--extensions-dir", extensions],
  ];
  const packages = [path.resolve(vsix), await packagePython(path.join(home, "python"))];
  const installs = packages.flatMap((file) => ["--install-extension", file]);
  execFileSync(node, [...args, ...installs], { env: environment(home) });
  const extension = fs.readdirSync(extensions).find((name) => name.startsWith("trainlint.")) ?? "";
  const server = path.join(extensions, extension, "bin/trainlint");
  return { home, project, codeServer: [node, ...args], server, nvim, chromium };
}

/** Keeps the editors away from the user's own settings, from a VS Code around them, and from the marketplace. */
export function environment(home: string): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    HOME: home,
    // Or a dying shell would write it while the folder is being removed.
    HISTFILE: "/dev/null",
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    EXTENSIONS_GALLERY: "{}",
  };
}
