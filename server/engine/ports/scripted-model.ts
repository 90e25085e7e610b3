import type { ScriptedModelLanguage } from "../task/scripted-model";

/** The one file that gives tests in this language a scripted model. */
export type ScriptedModelSource = (language: ScriptedModelLanguage) => string;
