// Drives haul serve with Microsoft's client, and prints what that gives. Usage: URL TOKEN
const { DataFactoryManagementClient } = require("@azure/arm-datafactory");

async function main(endpoint, token) {
  const credential = { getToken: async () => ({ token, expiresOnTimestamp: Date.now() + 36e5 }) };
  const client = new DataFactoryManagementClient(credential, "00000000-0000-0000-0000-000000000000", { endpoint });
  const place = ["group", "factory"];
  const names = async (kind) => (await Array.fromAsync(client[kind].listByFactory(...place))).map(({ name }) => name);
  const ended = async ({ runId }) => {
    for (;;) {
      const run = await client.pipelineRuns.get(...place, runId);
      if (run.runEnd) return run;
    }
  };
  const filter = { lastUpdatedAfter: new Date(0), lastUpdatedBefore: new Date(Date.now() + 36e5) };

  const failed = await ended(await client.pipelines.createRun(...place, "Main", { parameters: { seconds: 0 } }));
  const recovery = { referencePipelineRunId: failed.runId, isRecovery: true, startFromFailure: true };
  const again = await ended(await client.pipelines.createRun(...place, "Main", recovery));
  const slow = await client.pipelines.createRun(...place, "Main", { parameters: { seconds: 600 } });
  await client.pipelineRuns.cancel(...place, slow.runId);
  const cancelled = await ended(slow);
  const states = [];
  for (const verb of ["beginStartAndWait", "beginStopAndWait"]) {
    await client.triggers[verb](...place, "Daily");
    states.push((await client.triggers.get(...place, "Daily")).properties.runtimeState);
  }
  const filters = [{ operand: "Status", operator: "Equals", values: ["Failed"] }];
  return {
    names: [await names("pipelines"), await names("linkedServices"), await names("triggers")],
    defined: (await client.pipelines.get(...place, "Main")).activities.map(({ name }) => name),
    statuses: [failed.status, again.status, cancelled.status],
    isOneGroup: failed.runGroupId === again.runGroupId,
    latest: (await client.pipelineRuns.queryByFactory(...place, { ...filter, filters })).value.map(({ isLatest }) => isLatest),
    activities: (await client.activityRuns.queryByPipelineRun(...place, failed.runId, filter)).value.map(({ activityName, status }) => [activityName, status]),
    states,
    missing: await client.pipelines.get(...place, "Nothing").catch(({ statusCode }) => statusCode),
  };
}

main(...process.argv.slice(2)).then((result) => console.log(JSON.stringify(result)));
