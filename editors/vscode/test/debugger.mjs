// Drives `beamtalk dap` with the client that VS Code's own adapters are tested with.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { DebugClient } from "@vscode/debugadapter-testsupport";

const TILL = `Actor subclass: Till
  state: total = 0

  add: n =>
    self.total := self.total + n
    self.total

  spin => [true] whileTrue: [self add: 1]
`;

function debugging(name, use) {
  test(name, async () => {
    const cwd = realpathSync(mkdtempSync(join(tmpdir(), "beamtalk-dap-")));
    const path = join(cwd, "src", "Till.bt");
    mkdirSync(join(cwd, "src"));
    writeFileSync(join(cwd, "beamtalk.toml"), '[package]\nname = "shop"\nversion = "0.1.0"\n');
    writeFileSync(path, TILL);
    const client = new DebugClient("beamtalk", "dap", "beamtalk");
    client.defaultTimeout = 120_000;
    await client.start();
    try {
      await use(client, cwd, path);
    } finally {
      await client.stop();
      rmSync(cwd, { recursive: true });
    }
  });
}

debugging("a breakpoint is hit, stepped from and back to, and the value arrives", async (client, cwd, path) => {
  await client.hitBreakpoint({ cwd, eval: "Till spawn add: 42" }, { path, line: 5 });
  await Promise.all([client.nextRequest({ threadId: 1 }), client.assertStoppedLocation("step", { path, line: 6 })]);
  await Promise.all([client.stepBackRequest({ threadId: 1 }), client.assertStoppedLocation("step", { path, line: 5 })]);
  await Promise.all([
    client.continueRequest({ threadId: 1 }),
    client.assertOutput("stdout", "42\n"),
    client.waitForEvent("terminated"),
  ]);
});

debugging("a run that never ends is paused", async (client, cwd) => {
  const started = client.waitForEvent("thread");
  await Promise.all([client.configurationSequence(), client.launch({ cwd, eval: "Till spawn spin" })]);
  const { threadId } = (await started).body;
  const [stopped] = await Promise.all([client.waitForEvent("stopped"), client.pauseRequest({ threadId })]);
  assert.equal(stopped.body.reason, "pause");
});
