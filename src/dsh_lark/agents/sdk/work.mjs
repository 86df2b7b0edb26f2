// @ts-check
// Part of the companion: it reports background jobs and subagents to the host, and ends those that the host names.
import { AsyncLocalStorage } from 'node:async_hooks'

const KEPT_OUTPUT = 16000
const KILL_MS = 20000

/** `placeOf(session)` gives the chat that a session belongs to, as `{ root, owner, call? }`. */
export function followWork(ctx, host, placeOf) {
  const running = new Map() // By id: { kind, label, place, isAnnounced }.
  const silenced = new Set() // Subagents whose last words must not reach their parent.
  const calls = new AsyncLocalStorage() // The place of the tool call in progress. What it leaves running inherits it.

  function announce(id, work) {
    const { kind, label, place } = Object.assign(work, { isAnnounced: true })
    host.notify('workStarted', { sessionId: place.root, id, kind, label, call: place.call })
  }
  function ended(id, status, detail) {
    const work = running.get(id)
    running.delete(id)
    if (!work?.isAnnounced) return
    host.notify('workEnding', { sessionId: work.place.root, id })
    // After the start of the turn that this wakes, whose card then shows it.
    queueMicrotask(() => host.notify('workEnded', { sessionId: work.place.root, id, status, detail }))
  }

  // A workflow's own calls belong to whoever started it.
  const placeOfCall = (call) => (call.parent !== undefined && calls.getStore()) || placeOf(call.agent.session)

  // A command in the foreground is a job too, so a job counts only once its call has returned.
  ctx.on('tools/execute', async (call, next) => {
    const found = call.agent && placeOfCall(call)
    if (!found) return next()
    const place = { call: call.callId, ...found }
    try {
      return await calls.run(place, next)
    } finally {
      for (const [id, work] of running) if (work.place === place && !work.isAnnounced) announce(id, work)
    }
  })
  // A subagent's jobs end with it, and count as part of it.
  ctx.jobs.events.subscribe({}, ({ type, job }) => {
    const place = calls.getStore()
    if (type === 'settled') ended(job.id, job.status, job.detail)
    if (type !== 'registered' || !place || place.root !== job.owner) return
    running.set(job.id, { kind: 'job', label: job.label, place })
  })
  ctx.on('subagent/start', ({ id }) => {
    const session = ctx.agents.get(id)?.session
    const place = session && placeOf(session)
    if (!place || place.root !== session.header.parentSession) return
    const label = session.snapshotEvents().findLast(({ type }) => type === 'subagent/descriptor')?.data.label ?? ''
    running.set(id, { kind: 'subagent', label, place: { call: id, ...place } })
    announce(id, running.get(id))
  })
  ctx.on('subagent/end', ({ id, stopReason }) => ended(id, stopReason))

  async function end(agent, id, quietly) {
    if (running.get(id)?.kind === 'job') {
      ctx.jobs.kill(id, agent.id, 'stopped from the chat')
      // dsh does not announce the end of a job that somebody waits for.
      if (quietly) await ctx.jobs.wait(id, KILL_MS, agent.id)
    } else if (running.has(id)) {
      if (quietly) silenced.add(id)
      await ctx.subagents.drainChildren(agent, [id]).finally(() => silenced.delete(id))
    }
  }

  return {
    placeOfCall,
    currentPlace: () => calls.getStore(),
    isSilenced: (message) => silenced.has(message.source.senderSessionId),
    of: (root) =>
      [...running].filter(([, work]) => work.place.root === root).map(([id, work]) => ({ id, ...work.place })),
    end: (agent, ids, quietly) => Promise.all(ids.map((id) => end(agent, id, quietly))),
    output(root, id) {
      const kind = running.get(id)?.kind
      const events = (kind === 'subagent' && ctx.agents.get(id)?.session.snapshotEvents()) || []
      const said = events.findLast(({ type }) => type === 'assistant/message')?.data.message.content ?? []
      const parts = kind === 'job' ? ctx.jobs.readAt(id, 0, root).chunks : said
      const texts = parts.map((part) =>
        part.type === 'reasoning' ? '' : (part.text ?? `\n${part.name} ${part.arguments}`),
      )
      return texts.join('').slice(-KEPT_OUTPUT)
    },
  }
}
