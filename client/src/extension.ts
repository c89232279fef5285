import * as vscode from "vscode";
import { explainCrash } from "./explain";
import { Pages } from "./pages";
import type { Summary } from "./protocol";
import { Interpreter } from "./python";
import { ResolvedConfigs } from "./resolved";
import { Server } from "./server";
import { watchTerminals } from "./terminal";
import { messageOf, plain } from "./text";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  anchorSchema(context);
  const output = vscode.window.createOutputChannel("trainlint", { log: true });
  const interpreter = new Interpreter(output);
  const server = new Server(context.extensionPath, output, interpreter);
  const pages = new Pages(context.extensionUri);
  const resolved = new ResolvedConfigs(server);
  const activeFile = () => vscode.window.activeTextEditor?.document.uri;

  context.subscriptions.push(
    output,
    interpreter,
    server,
    pages,
    resolved,
    watchTerminals(server, pages),
    command("trainlint.checkWorkspace", () => checkWorkspace(server)),
    command("trainlint.explainCrash", (log?: FileArgument) => explainCrash(server, pages, toUri(log))),
    command("trainlint.showResolvedConfig", (file?: FileArgument) =>
      resolved.show(toUri(file) ?? activeFile()),
    ),
    command("trainlint.scanMasks", (file?: FileArgument) => scanMasks(server, toUri(file) ?? activeFile())),
    command("trainlint.showRule", (name?: string) => showRule(server, pages, name)),
    command("trainlint.restart", () => server.restart()),
    command("trainlint.showOutput", () => output.show()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("trainlint.path")) await server.restart();
    }),
  );
  running = server;
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Even Better TOML and Tombi read `tomlValidation` from the manifest in memory, and take no relative URL. */
function anchorSchema({ extension, extensionUri }: vscode.ExtensionContext): void {
  const manifest = extension.packageJSON as { contributes: { tomlValidation: object[] } };
  const url = vscode.Uri.joinPath(extensionUri, "trainlint.schema.json").toString();
  for (const association of manifest.contributes.tomlValidation) Reflect.set(association, "url", url);
}

/** Menus pass a `Uri`; the server's lenses and links pass its text. */
type FileArgument = vscode.Uri | string;

function toUri(file: FileArgument | undefined): vscode.Uri | undefined {
  return typeof file === "string" ? vscode.Uri.parse(file) : file;
}

function command(id: string, run: (argument?: never) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (argument?: never) => {
    try {
      await run(argument);
    } catch (error) {
      void vscode.window.showErrorMessage(`trainlint: ${plain(messageOf(error))}`);
    }
  });
}

async function checkWorkspace(server: Server): Promise<void> {
  const title = vscode.l10n.t("Checking the workspace");
  await showSummary(await server.runWithProgress(title, "trainlint.checkWorkspace"));
}

async function scanMasks(server: Server, config: vscode.Uri | undefined): Promise<void> {
  if (!config) return;
  const title = vscode.l10n.t("Checking masks");
  await showSummary(await server.runWithProgress(title, "trainlint.scanMasks", config.toString()));
}

async function showSummary(summary: Summary | undefined): Promise<void> {
  if (!summary) return;
  void vscode.window.showInformationMessage(plain(summary.message));
  if (summary.findings > 0) await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
}

async function showRule(server: Server, pages: Pages, name: string | undefined): Promise<void> {
  if (name === undefined) {
    const rules = await server.run("trainlint.listRules");
    const choices = rules.map((rule) => ({ label: rule.name, detail: rule.summary }));
    name = (await vscode.window.showQuickPick(choices, { matchOnDetail: true }))?.label;
  }
  if (name) pages.show(await server.run("trainlint.showRule", name));
}
