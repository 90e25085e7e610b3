/** What every test run sees, in either sandbox and in an exported script. */
export const TEST_VARIABLES = {
  CI: "true",
  LANG: "C.UTF-8",
  TZ: "UTC",
  PYTHONDONTWRITEBYTECODE: "1",
  PYTHONHASHSEED: "0",
  PERL_HASH_SEED: "0",
};

// Azure's is left out: with it set, some clients switch to Azure, or refuse to choose between it and OpenAI.
const KEY_VARIABLES = [
  "OPENAI_API_KEY",
  "ANTHROPIC_API_KEY",
  "GEMINI_API_KEY",
  "GOOGLE_API_KEY",
  "GOOGLE_GENERATIVE_AI_API_KEY",
  "MISTRAL_API_KEY",
  "COHERE_API_KEY",
  "CO_API_KEY",
  "GROQ_API_KEY",
  "DEEPSEEK_API_KEY",
  "XAI_API_KEY",
  "OPENROUTER_API_KEY",
  "TOGETHER_API_KEY",
  "FIREWORKS_API_KEY",
];

export const DUMMY_KEY = "sk-dummy";

/** A line of shell. Many clients can't even be made without a key. */
export const EXPORT_DUMMY_KEYS = `export ${KEY_VARIABLES.map((name) => `${name}=${DUMMY_KEY}`).join(" ")}`;
