import { words } from "../../../engine/base";

export type Flags = Record<string, string | number | boolean>;

/** An agent that Bugsmith installs, and runs inside the instance's container. */
export interface BuiltIn {
  label: string;
  /** Null for an installation that the user points to. */
  version: string | null;
  /** Its makers' own, each pinned to the version. */
  packages: readonly string[];
  /** What a flag sets, with an example. */
  flags: string;
  /** A shell script, which is given what any command inside is. Status 127 says that it could not start. */
  script(flags: Flags): string;
}

/** The definition that is meant where none is named. */
export const MINI = "mini-swe-agent";
export const AUTO_CODE_ROVER = "auto-code-rover";

export const NO_INSTALLATION =
  "AutoCodeRover has no package. Set BUGSMITH_AUTOCODEROVER to its checkout, and BUGSMITH_AGENT_PYTHON to the Python that has its requirements.";

const driver = (name: string) => (): string => `exec "$AGENT_BIN/python" "$AGENT_DESK/drivers/${name}.py"`;

const claudeOptions = (flags: Flags): string[] =>
  Object.entries(flags).flatMap(([name, value]) =>
    typeof value === "boolean" ? (value ? [`--${name}`] : []) : [`--${name}=${value}`],
  );

// JSON's strings are also TOML's.
const codexSettings = (settings: Flags): string[] =>
  Object.entries(settings).flatMap(([name, value]) => ["--config", `${name}=${JSON.stringify(value)}`]);

const CODEX_THROUGH_THE_RELAY = {
  model_provider: "relay",
  "model_providers.relay.name": "relay",
  "model_providers.relay.env_key": "OPENAI_API_KEY",
  "model_providers.relay.stream_idle_timeout_ms": 3_600_000,
  web_search: "disabled",
};

export const BUILT_INS: Readonly<Record<string, BuiltIn>> = {
  [MINI]: {
    label: "mini-swe-agent",
    version: "2.4.6",
    packages: ["pypi:mini-swe-agent"],
    flags: "one of its agent. or model. settings, as model.model_kwargs.temperature=0",
    script: driver("mini"),
  },
  openhands: {
    label: "OpenHands",
    version: "1.73.1",
    packages: ["pypi:openhands-sdk", "pypi:openhands-tools"],
    flags: "one of its llm. or agent. settings, as llm.temperature=0",
    script: driver("open_hands"),
  },
  [AUTO_CODE_ROVER]: {
    label: "AutoCodeRover",
    version: null,
    packages: [],
    flags: "a setting of its app/config.py, as conv_round_limit=10",
    script: driver("auto_code_rover"),
  },
  "claude-code": {
    label: "Claude Code",
    version: "2.1.358",
    packages: ["npm:@anthropic-ai/claude-code"],
    flags: "an option of its command, as effort=high",
    script: (flags) => `export CLAUDE_CONFIG_DIR="$AGENT_DESK/claude" IS_SANDBOX=1 API_TIMEOUT_MS=3600000
export ENABLE_TOOL_SEARCH=false CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
export CLAUDE_CODE_ATTRIBUTION_HEADER=0 ANTHROPIC_MODEL="$AGENT_MODEL"
exec "$AGENT_BIN/claude" --print --verbose --output-format=stream-json --dangerously-skip-permissions \\
  --disallowed-tools=WebSearch,WebFetch \${AGENT_SKILL:+--append-system-prompt-file="$AGENT_SKILL"} \\
  ${words(claudeOptions(flags))} <"$AGENT_TASK"`,
  },
  codex: {
    label: "Codex CLI",
    version: "0.177.4",
    packages: ["npm:@openai/codex"],
    flags: "a key of its config.toml, as model_verbosity=low",
    script: (flags) => `export CODEX_HOME="$AGENT_DESK/codex"
mkdir "$CODEX_HOME"
[ -z "$AGENT_SKILL" ] || cp "$AGENT_SKILL" "$CODEX_HOME/AGENTS.md"
exec "$AGENT_BIN/codex" exec --dangerously-bypass-approvals-and-sandbox --model "$AGENT_MODEL" \\
  --config "model_providers.relay.base_url='$OPENAI_BASE_URL'" \\
  ${words(codexSettings({ ...flags, ...CODEX_THROUGH_THE_RELAY }))} - <"$AGENT_TASK"`,
  },
};

export const builtInOf = ({ command }: { command: string }): BuiltIn | undefined =>
  Object.hasOwn(BUILT_INS, command) ? BUILT_INS[command] : undefined;
