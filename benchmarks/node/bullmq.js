// Node's BullMQ. Each input line, `add COUNT` or `work COUNT`, is answered with the seconds that it took.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { Queue, Worker } from "bullmq";

const [port, name, concurrency, payload] = process.argv.slice(2);
const connection = { host: "127.0.0.1", port: Number(port) };
const queue = new Queue(name, { connection });
const data = JSON.parse(payload);

// As Afterword's dispatcher has them by default.
const BATCH = 500;
const CALLS_AT_ONCE = 3;
const options = {
  attempts: 10,
  backoff: { type: "exponential", delay: 5000, jitter: 0.2 },
  removeOnComplete: { age: 604800 },
  removeOnFail: false,
};

async function add(count) {
  const jobs = Array.from({ length: count }, () => ({ name, data, opts: { ...options, jobId: randomUUID() } }));
  const start = performance.now();
  let next = 0;
  const caller = async () => {
    while (next < count) await queue.addBulk(jobs.slice(next, (next += BATCH)));
  };
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, caller));
  return performance.now() - start;
}

async function work(count) {
  const start = performance.now();
  const worker = new Worker(name, async () => {}, { connection, concurrency: Number(concurrency) });
  await new Promise((done) => worker.on("completed", () => --count === 0 && done()));
  const took = performance.now() - start;
  await worker.close();
  return took;
}

for await (const line of createInterface({ input: process.stdin })) {
  const [command, count] = line.split(" ");
  console.log((await { add, work }[command](Number(count))) / 1000);
}
