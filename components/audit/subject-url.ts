import type { AuditEntry } from "@/server/views/accounts";

const SETTING_PAGES: Record<string, string> = {
  allow_unisolated: "/system",
  audit_percent: "/judge",
  discovery_rules: "/discover",
  discovery_started_at: "/discover",
  health_every_days: "/releases",
  review_policy: "/review",
};

/** Where to see what an entry changed, by the first word of its action. */
export function subjectUrl({ action, subject, detail }: AuditEntry): string | null {
  const id = encodeURIComponent(subject);
  const member = `/team?member=${id}`;
  const instance = `/review/${id}`;
  const urls: Record<string, string | null> = {
    account: member,
    session: member,
    token: member,
    invitation: member,
    candidate: /import|paste|trace|merge/.test(action) ? `/triage?show=all&id=${id}` : `/candidates/${id}`,
    instance,
    review: instance,
    comment: instance,
    agent: "/agents",
    run: `/agents/runs/${id}`,
    skill: action === "skill.save" ? `/agents/skills/${id}` : "/agents/skills",
    experiment: `/agents/experiments/${id}`,
    promotion: `/agents/current?agent=${id}`,
    loop: `/agents/current?agent=${id}`,
    board: `/leaderboard?release=${id}`,
    entry: `/leaderboard/system?private=true&system=${id}`,
    patch: `/confirm?show=decided&id=${id}`,
    erratum: `/errata/${id}`,
    guard: `/guard/${id}`,
    health: "/releases",
    job: `/jobs/${id}`,
    judge: "/judge",
    model: detail.call_id ? `/calls/${Number(detail.call_id)}` : "/settings",
    prediction: `/predictions/${id}`,
    publication: "/releases",
    release: `/releases/${id}`,
    repository: `/discover?q=${id}`,
    setting: SETTING_PAGES[subject] ?? null,
    source: "/discover",
    submission: `/submissions/${id}`,
    triage: `/triage?show=all${Array.isArray(detail.ids) ? `&id=${encodeURIComponent(detail.ids[0])}` : ""}`,
  };
  return urls[action.split(".")[0] ?? ""] ?? null;
}
