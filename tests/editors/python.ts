// A stand-in for Microsoft's Python extension, which is not to be had offline, with the part of its API that we use.

import { createVSIX } from "@vscode/vsce";
import * as fs from "node:fs";
import * as path from "node:path";

const MANIFEST = {
  name: "python",
  publisher: "ms-python",
  version: "1.0.0",
  engines: { vscode: "^1.93.0" },
  main: "main.js",
  activationEvents: [],
  contributes: { commands: [{ command: "python.setInterpreter", title: "Python: Select Interpreter" }] },
};

/** Its command selects `env/bin/python` in the workspace. */
const MAIN = `
const vscode = require("vscode");
exports.activate = () => {
  const changed = new vscode.EventEmitter();
  let path = "python";
  vscode.commands.registerCommand("python.setInterpreter", () => {
    path = vscode.workspace.workspaceFolders[0].uri.fsPath + "/env/bin/python";
    changed.fire({ path });
  });
  return {
    environments: { getActiveEnvironmentPath: () => ({ path }), onDidChangeActiveEnvironmentPath: changed.event },
  };
};`;

/** Returns the path of the package, which it makes in a new `folder`. */
export async function packagePython(folder: string): Promise<string> {
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(MANIFEST));
  fs.writeFileSync(path.join(folder, "main.js"), MAIN);
  const packagePath = `${folder}.vsix`;
  await createVSIX({
    cwd: folder,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
  return packagePath;
}
