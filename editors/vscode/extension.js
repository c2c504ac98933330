// Starts `ascinterp lsp` for C++ files, and `ascinterp dap` for each debugging session.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function setting(name) {
  return vscode.workspace.getConfiguration("ascinterp").get(name);
}

const adapters = {
  createDebugAdapterDescriptor(session) {
    return new vscode.DebugAdapterExecutable(setting("path"), ["dap"], { cwd: session.workspaceFolder?.uri.fsPath });
  },
};

const configurations = {
  // Without a launch.json, the configuration is empty.
  resolveDebugConfiguration(folder, given) {
    return { type: "ascinterp", request: "launch", name: "Debug this kernel", program: "${file}", ...given };
  },
};

function activate(context) {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("ascinterp", adapters),
    vscode.debug.registerDebugConfigurationProvider("ascinterp", configurations),
  );
  const server = { command: setting("path"), args: ["lsp", ...setting("lintFlags")] };
  client = new LanguageClient("ascinterp", server, { documentSelector: [{ scheme: "file", language: "cpp" }] });
  client.start().catch(() => {}); // the client has told the user why
}

function deactivate() {
  return client?.isRunning() ? client.stop() : undefined;
}

module.exports = { activate, deactivate };
