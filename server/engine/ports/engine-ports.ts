import type { z } from "zod";
import type { Platform } from "../base/platform";
import type { TouchedFile } from "../checks/localisation/score";
import type { Language } from "../languages/recipe";
import type { ProjectFiles } from "../patch/fit";
import type { CodeOutline } from "../probe/changes";
import type { Survey } from "../probe/survey";
import type { Message, ModelRole } from "../task/model";
import type { ScriptedModelLanguage } from "../task/scripted-model";
import type { Sandboxes } from "./sandbox";
import type { Sources } from "./source";
import type { Task } from "./task";

/** Logs, patches and archives, each named by the SHA-256 of its bytes. */
export interface BlobStore {
  put(content: string | Uint8Array): string;
  putFile(path: string): Promise<string>;
  has(hash: string): boolean;
  read(hash: string): Uint8Array;
  readText(hash: string): string;
  /** For content too large to hold in memory. */
  open(hash: string): Promise<Blob>;
  sizeOf(hash: string): number;
  /** The bytes from `start` up to `end`, which is within the blob. */
  readRange(hash: string, start: number, end: number): Promise<Uint8Array>;
  copyTo(hash: string, path: string): Promise<void>;
}

export interface Localiser {
  /** Null for a text in another language, or one that is too much to parse. */
  outline(path: string, text: string, task: Task): Promise<CodeOutline | null>;
  /** The same holds here. The rows count from 0. */
  survey(path: string, text: string, rows: readonly number[], task: Task): Promise<Survey | null>;
  /** Those of these files and folders that a version's archive holds. */
  read(archive: Blob, paths: ReadonlySet<string>): Promise<ProjectFiles>;
  /** For each patch, the files and functions that it touches in a version's archive. None of the code runs. */
  touchedBy(archive: Blob, patches: readonly string[], task: Task): Promise<TouchedFile[][]>;
}

export interface Question<Shape, Value> {
  role: ModelRole;
  promptVersion: string;
  messages: readonly Message[];
  schema: z.ZodType<Shape>;
  /** Checks what the schema can't. A `Refusal` makes the reply a malformed one. */
  accept(reply: Shape): Value;
  /** Tells repeats of one question apart. */
  repeat?: number;
}

export interface Answer<Value> {
  value: Value;
  call_id: number;
  model: string;
}

export interface Model {
  /** Throws `Paused` with no model or no budget, and `CouldNotRun` when no usable reply comes. */
  ask<Shape, Value>(question: Question<Shape, Value>, task: Omit<Task, "step">): Promise<Answer<Value>>;
}

/** The one file that gives tests in this language a scripted model. */
export type ScriptedModelSource = (language: ScriptedModelLanguage) => string;

/** All that the engine may touch. */
export interface EnginePorts {
  blobs: BlobStore;
  sources: Sources;
  localiser: Localiser;
  sandboxes: Sandboxes;
  scriptedModel: ScriptedModelSource;
  model: Model;
}

export interface ImageSpec {
  names: string[];
  /** It needs no local files. */
  dockerfile: string;
  language: Language;
  platform: Platform;
  /** The build argument that a base image from the settings is given to. */
  baseImageArgument: string;
}

export interface Images {
  /** Builds an image in the container engine, where it stays under its names. Throws CouldNotRun. */
  build(spec: ImageSpec, task: Task): Promise<void>;
}
