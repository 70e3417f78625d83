// Graphile Worker, tuned as on its performance page. It reads "start" and "stop", and prints "ok" when each is done.
// Every other line lists arrivals, each as a number and a time on the monotonic clock.
import { createInterface } from "node:readline";
import { Logger, run, runMigrations } from "graphile-worker";

const [connectionString] = process.argv.slice(2);
const logger = new Logger(() => (level, message) => level === "error" && console.error(message));
const worker = {
  connectionString,
  concurrentJobs: 24,
  maxPoolSize: 25,
  localQueue: { size: 500 },
  completeJobBatchDelay: 0,
  failJobBatchDelay: 0,
};

let arrivals = [];
function bench({ n }) {
  if (arrivals.push(n, process.hrtime.bigint()) === 2) {
    setTimeout(() => {
      console.log(arrivals.join(" "));
      arrivals = [];
    }, 2);
  }
}

await runMigrations({ connectionString, logger });
console.log("ok");
let runner;
for await (const command of createInterface({ input: process.stdin })) {
  if (command === "start") {
    runner = await run({ logger, noHandleSignals: true, taskList: { bench }, preset: { worker } });
  } else {
    await runner.stop();
  }
  console.log("ok");
}
process.exit(0);
