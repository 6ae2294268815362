// Starts `beamtalk lsp` and `beamtalk dap`, and gives their commands what only the editor knows.

import * as vscode from "vscode";
import { ExecuteCommandSignature, LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("Beamtalk");
  const restart = async () => {
    await deactivate();
    await start(output);
  };
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("beamtalk.restart", restart),
    vscode.commands.registerCommand("beamtalk.showSenders", showSenders),
    vscode.commands.registerCommand("beamtalk.runTest", runTest),
    vscode.debug.registerDebugAdapterDescriptorFactory("beamtalk", { createDebugAdapterDescriptor: debugAdapter }),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("beamtalk") && restart()),
  );
  await start(output);
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
}

function setting(name: string): string {
  return vscode.workspace.getConfiguration("beamtalk").get(name, "");
}

function debugAdapter(session: vscode.DebugSession): vscode.DebugAdapterDescriptor {
  return new vscode.DebugAdapterExecutable(setting("path"), ["dap"], { cwd: session.workspaceFolder?.uri.fsPath });
}

async function start(outputChannel: vscode.OutputChannel): Promise<void> {
  client = new LanguageClient(
    "beamtalk",
    "Beamtalk",
    { command: setting("path"), args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "beamtalk" })),
      initializationOptions: { node: setting("node"), cookie: setting("cookie") },
      outputChannel,
      middleware: { executeCommand: (command, given, next) => execute(command, given, next, outputChannel) },
    },
  );
  await client.start();
}

// A command from the palette comes with no arguments.
async function execute(command: string, given: unknown[], next: ExecuteCommandSignature, output: vscode.OutputChannel) {
  const all = given.length > 0 ? given : await argumentsOf(command);
  const answer: unknown = all && (await next(command, all));
  if (typeof answer === "string") {
    output.appendLine(answer);
    if (answer.includes("\n")) {
      output.show(true);
    }
  }
  return answer;
}

async function argumentsOf(command: string): Promise<unknown[] | undefined> {
  if (command === "beamtalk.detach") {
    return [];
  }
  if (command === "beamtalk.attach") {
    const node = await vscode.window.showInputBox({ prompt: "The node", value: setting("node") });
    return node ? [node, setting("cookie")] : undefined;
  }
  const editor = vscode.window.activeTextEditor;
  const convert = client?.code2ProtocolConverter;
  return editor && convert && [{ uri: convert.asUri(editor.document.uri), range: convert.asRange(editor.selection) }];
}

async function showSenders(uri: string, at: { line: number; character: number }): Promise<void> {
  const place = [vscode.Uri.parse(uri), new vscode.Position(at.line, at.character)];
  const senders = await vscode.commands.executeCommand("vscode.executeReferenceProvider", ...place);
  await vscode.commands.executeCommand("editor.action.showReferences", ...place, senders);
}

async function runTest(test: { command: string[]; cwd: string; env?: Record<string, string> }): Promise<void> {
  await vscode.workspace.saveAll(false);
  const [program, ...words] = test.command;
  const run = new vscode.ProcessExecution(program, words, { cwd: test.cwd, env: test.env });
  await vscode.tasks.executeTask(new vscode.Task({ type: "process" }, vscode.TaskScope.Workspace, "test", "beamtalk", run));
}
