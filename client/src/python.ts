import { PythonExtension } from "@vscode/python-extension";
import * as vscode from "vscode";
import { messageOf } from "./text";

/** The interpreter that the Python extension has selected for the first workspace folder. */
export class Interpreter implements vscode.Disposable {
  /** An interpreter or an environment's folder; `null` if there is none, and `undefined` until that is known. */
  path: string | null | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: { dispose(): unknown }[] = [this.changed];

  /** The Python extension can take many seconds to start, so nothing waits for it. */
  constructor(output: vscode.LogOutputChannel) {
    this.follow().catch((error: unknown) => {
      output.info(`No interpreter is selected: ${messageOf(error)}`);
      this.set(null);
    });
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async follow(): Promise<void> {
    const { environments } = await PythonExtension.api();
    const update = () => {
      this.set(environments.getActiveEnvironmentPath(vscode.workspace.workspaceFolders?.[0]).path);
    };
    this.subscriptions.push(
      environments.onDidChangeActiveEnvironmentPath(update),
      vscode.workspace.onDidChangeWorkspaceFolders(update),
    );
    update();
  }

  private set(path: string | null): void {
    this.path = path;
    this.changed.fire();
  }
}
