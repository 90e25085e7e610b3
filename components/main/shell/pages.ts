import { useMe } from "@/components/platform/accounts/me";
import { mayOpen } from "@/server/platform/rules";

/** The top bar's sections, each with the paths that belong to it. */
export const SECTIONS = [
  { href: "/", label: "Overview", paths: /^\/($|candidates|add|flagged)/ },
  { href: "/discover", label: "Discover", paths: /^\/(discover|import)/ },
  { href: "/triage", label: "Triage", paths: /^\/(triage|judge)/ },
  { href: "/pipeline", label: "Pipeline", paths: /^\/pipeline/ },
  { href: "/review", label: "Review", paths: /^\/review/ },
  { href: "/quality", label: "Quality", paths: /^\/quality/ },
  { href: "/releases", label: "Releases", paths: /^\/(releases|instances\/|errata|guard)/ },
  { href: "/submit", label: "Submit", paths: /^\/(submit|submissions|predictions|agents)/ },
  { href: "/leaderboard", label: "Leaderboard", paths: /^\/(leaderboard|confirm|instances$)/ },
];

const OTHERS = [
  { href: "/add", label: "Add a bug" },
  { href: "/import", label: "Import" },
  { href: "/judge", label: "Judge quality" },
  { href: "/flagged", label: "Flagged predictions" },
  { href: "/agents", label: "Run an agent" },
  { href: "/agents/skills", label: "Skills" },
  { href: "/agents/experiments", label: "Experiments" },
  { href: "/agents/current", label: "Current agent and the loop" },
  { href: "/confirm", label: "Confirm patches" },
  { href: "/instances", label: "Browse the instances" },
  { href: "/leaderboard/compare", label: "Compare two systems" },
  { href: "/leaderboard/methods", label: "Methods and citation" },
  { href: "/guard", label: "Guard a commit" },
  { href: "/jobs", label: "Jobs" },
  { href: "/workers", label: "Workers" },
  { href: "/system", label: "System" },
  { href: "/settings", label: "Settings" },
  { href: "/team", label: "Team" },
  { href: "/audit", label: "Audit log" },
];

/** Every page that the reader may open from anywhere. */
export function usePages(): { href: string; label: string }[] {
  const { role, email } = useMe();
  const own = [
    ...(email === null ? [] : [{ href: "/account", label: "Your account" }]),
    ...(role === null ? [{ href: "/sign-in", label: "Sign in" }] : []),
  ];
  return [...SECTIONS, ...OTHERS, ...own].filter(({ href }) => mayOpen(role, href));
}
