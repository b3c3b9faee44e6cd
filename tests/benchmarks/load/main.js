// The load generator, shared by every server under test. It reads one JSON request per line from
// stdin, and writes one JSON response per line. A refusal, a missed step or a disconnect throws,
// which terminates the process.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { getTimeMs, MatchClients } from "./match.js";

const MAX_CONCURRENT_JOINS = 32;

let matches = [];
let recordedDeliveries;

/** Run the async functions in `jobs`, at most `MAX_CONCURRENT_JOINS` at a time. */
async function runJobs(jobs) {
  const queue = jobs.values();
  const runWorker = async () => {
    for (const job of queue) await job();
  };
  await Promise.all(Array.from({ length: MAX_CONCURRENT_JOINS }, runWorker));
}

/**
 * Keep one action in flight in each match until `getNextAction(match)` returns none. Return the
 * number of actions, and the total and maximum size of their frames.
 */
async function runClosedLoop(getNextAction) {
  const totals = { action_count: 0, total_bytes: 0, max_bytes: 0 };
  await Promise.all(matches.map((match) =>
    new Promise((resolve) => {
      const sendNextAction = () => {
        const action = getNextAction(match);
        action ? match.sendAction(action) : resolve();
      };
      match.onDelivery = null;
      match.onStepCompleted = (_step, byteCount) => {
        totals.action_count++;
        totals.total_bytes += byteCount;
        totals.max_bytes = Math.max(totals.max_bytes, byteCount);
        sendNextAction();
      };
      sendNextAction();
    })
  ));
  return totals;
}

/**
 * Send `actionCount` actions, one every `intervalMs` from `startTime`, and return their due times.
 * Append the latency of each delivery to `latencies`. Unless the server can merge steps, an action
 * that is due while another is in flight is queued, and its latency includes that delay.
 */
async function runSchedule(match, startTime, intervalMs, actionCount, latencies) {
  const baseStep = match.sentCount;
  const dueTimes = [];
  const sendDueAction = () => {
    const canSend = match.canMergeSteps || match.sentCount === match.completedCount;
    if (canSend && match.sentCount < baseStep + dueTimes.length) match.sendAction();
  };
  match.onDelivery = (step) => latencies.push(getTimeMs() - dueTimes[step - baseStep - 1]);
  const completion = new Promise((resolve) => {
    match.onStepCompleted = (step) => step === baseStep + actionCount ? resolve() : sendDueAction();
  });
  while (dueTimes.length < actionCount) {
    await sleep(Math.max(0, startTime + dueTimes.length * intervalMs - getTimeMs()));
    dueTimes.push(getTimeMs());
    sendDueAction();
  }
  await completion;
  return dueTimes;
}

/** Return the count of `latencies`, and their nearest-rank p50 and p99. */
function summarizeLatencies(latencies) {
  const sortedMs = Float64Array.from(latencies).sort();
  const getQuantile = (fraction) => sortedMs[Math.ceil(fraction * sortedMs.length) - 1];
  return { delivery_count: sortedMs.length, p50: getQuantile(0.5), p99: getQuantile(0.99) };
}

const handlers = {
  /** Connect every client in `plans`, and return the room id of each match. */
  async joinMatches({ protocol, serverUrl, canMergeSteps, plans }) {
    const { connectClient } = await import(`./${protocol}.js`);
    matches = plans.map((plan) => new MatchClients(plan, canMergeSteps));
    const jobsByMatch = matches.map((match) =>
      match.seats.map((_, index) => () => match.addClient(connectClient, serverUrl, index))
    );
    // On a peer server, a match's first client creates the room that the others join.
    await runJobs(jobsByMatch.map(([firstJob]) => firstJob));
    await runJobs(jobsByMatch.flatMap((jobs) => jobs.slice(1)));
    return { room_ids: matches.map((match) => match.room) };
  },

  /** Send the remaining actions of every match's script. */
  playScripts: () => runClosedLoop((match) => match.script[match.sentCount]),

  /** Play the scripts, and return the queries that each client of the first match sends. */
  async recordScriptQueries() {
    const [{ clients }] = matches;
    for (const client of clients) client.recordedQueries = [];
    await handlers.playScripts();
    return { queries: clients.map((client) => client.recordedQueries) };
  },

  /** Send one shot in every match, and continue until `seconds` or `maxActionCount` is reached. */
  sendShots({ seconds = Infinity, maxActionCount = Infinity }) {
    const deadline = getTimeMs() + seconds * 1000;
    const baseSteps = new Map(matches.map((match) => [match, match.sentCount]));
    return runClosedLoop((match) => {
      const shotCount = match.sentCount - baseSteps.get(match);
      if (shotCount === 0) return [0];
      return shotCount < maxActionCount && getTimeMs() < deadline ? [0] : null;
    });
  },

  /**
   * Send `rate` shots per second in every match, with the matches' schedules evenly staggered.
   * Return the action count, the first match's due times and the latency summary.
   */
  async sendShotsAtRate({ seconds, rate }) {
    const startTime = getTimeMs();
    const intervalMs = 1000 / rate;
    const actionCount = Math.ceil(seconds * rate);
    const latencies = [];
    const [dueTimes] = await Promise.all(matches.map((match, index) => {
      const offsetMs = intervalMs * index / matches.length;
      return runSchedule(match, startTime + offsetMs, intervalMs, actionCount, latencies);
    }));
    return {
      action_count: actionCount * matches.length,
      due_times: dueTimes,
      ...summarizeLatencies(latencies),
    };
  },

  /** Start recording each delivery in the first match, whose actions another process sends. */
  recordDeliveries() {
    const [match] = matches;
    recordedDeliveries = { baseStep: match.completedCount, steps: [], times: [] };
    match.onDelivery = (step) => {
      recordedDeliveries.steps.push(step);
      recordedDeliveries.times.push(getTimeMs());
    };
    return {};
  },

  /** Wait until every client has the actions due at `dueTimes`, and return the latency summary. */
  async measureLatency({ dueTimes }) {
    const [match] = matches;
    const { baseStep, steps, times } = recordedDeliveries;
    while (match.completedCount < baseStep + dueTimes.length) {
      await new Promise((resolve) => (match.onStepCompleted = resolve));
    }
    const latencies = times.map((time, index) => time - dueTimes[steps[index] - baseStep - 1]);
    return summarizeLatencies(latencies);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(await handlers[request.method](request)));
}
process.exit();
